/* cpu/evaluator.h: computes a program's values one instruction at a time, for a tile of rows that stays in the cache.
 */
#pragma once

#include "cpu/machine.h"
#include "program/backend.h"

typedef struct Register Register;

typedef struct {
    const Program *program;
    InstructionSet set;
    size_t tile_rows;
    size_t spare_rows;   /* 1 if a value is taken from the next row's of another: a tile's last row is then wrong */
    uint64_t tiles;      /* made so far */
    Register *registers; /* one for each instruction */
    Buffer scratch;
    const uint32_t *runs; /* the caller's: a number for each of the slice's records, if the program asks for them */
    uint8_t *states;      /* the caller's: those of the folds, which computing a fold moves on by one tile */
    uint8_t *carries;     /* the caller's, if the program resumes: each is replaced once it is done with */
} Evaluator;

/* Rows of the slice that are computed together. */
typedef struct {
    const Slice *slice;
    size_t first;
    size_t rows;
    uint64_t number; /* from 1, over all slices */

    /* Set by the caller, for a program that folds by run: its late values have a row for each cut.
     * For one that resumes, the cuts are the rows that do. */
    const uint32_t *cuts;
    size_t cut_count;
    bool fresh; /* no run is open before the tile */
} Tile;

/* Close it even if this fails. */
MUST_CHECK bool evaluator_open(Evaluator *evaluator, const Program *program, InstructionSet set, Error *err);

/* Up to `tile_rows` rows, from `start` rows after the slice's first. The values of earlier tiles are then gone. */
Tile evaluator_tile(Evaluator *evaluator, const Slice *slice, size_t start, size_t rows);

/* The tile's values, computed when first asked for. They are put in `out` if that is given and saves a copy. */
const uint8_t *evaluator_values(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out);

/* The tile's operands of a fold, from row `start` on, with its states within `states`. */
FoldArguments evaluator_operands(const Evaluator *evaluator, Value fold, const Tile *tile, size_t start,
                                 uint8_t *states);

static inline const FoldLoops *evaluator_fold_loops(const Evaluator *evaluator, Value fold)
{
    return &evaluator->set.fold_loops[evaluator->program->instructions[fold].fold - folds];
}

void evaluator_close(Evaluator *evaluator);
