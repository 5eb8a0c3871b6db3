/* cpu/loads.h: a tile's values that come from the slice. Those of a neighbour that is not there are zeros. */
#pragma once

#include "cpu/evaluator.h"

/* The values of a LOAD: in `out`, in the records, or in a copy that it shares. */
const uint8_t *load_field(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out);

/* Flags the rows that have that neighbour. False, with nothing written, if all do. */
bool load_existence(const Tile *tile, int64_t shift, BOOL *out);

void load_runs(const Evaluator *evaluator, const Tile *tile, int64_t shift, U32 *out);
