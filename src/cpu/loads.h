/* cpu/loads.h: loads a tile's values from the slice. A neighbour that does not exist reads as zeros. */
#pragma once

#include "cpu/evaluator.h"

/* Returns the values of a LOAD. They are in `out`, in the records themselves, or in a copy shared with other loads. */
const uint8_t *load_field(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out);

/* Copies the values of a LOAD with no shift, for just `count` of the tile's `rows`. */
void load_rows(const Evaluator *evaluator, Value value, const Tile *tile, const uint32_t *rows, size_t count,
               uint8_t *out);

/* Computes a test for equality between a text field and its neighbour, without loading either. False if `call` is no
 * such test, or is left to the caller. */
bool load_text_changes(const Evaluator *evaluator, const Instruction *call, const Tile *tile, BOOL *out);

/* Flags the rows that have a neighbour `shift` rows away. False, with nothing written, if all rows do. */
bool load_existence(const Tile *tile, int64_t shift, BOOL *out);

/* Copies the run number of each row's neighbour `shift` rows away. */
void load_runs(const Evaluator *evaluator, const Tile *tile, int64_t shift, U32 *out);
