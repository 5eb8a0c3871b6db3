/* cpu/evaluator.h: computes a program's values one instruction at a time, for a tile of rows that stays in the cache.
 */
#pragma once

#include "cpu/routines/combiner.h"
#include "program/backend.h"

typedef struct Register Register;

typedef struct {
    const Program *program;
    InstructionSet set;
    size_t tile_rows;
    size_t spare_rows;   /* 1 if any Register `is_borrowed`: a tile's last row is then wrong, and is not output */
    uint64_t tiles;      /* how many tiles have been made */
    Register *registers; /* one for each instruction */
    Buffer scratch;
    const uint32_t *runs; /* borrowed: the run number of each of the slice's records, if the program needs them */
    uint8_t *states;      /* borrowed: the folds' states, which computing a fold advances by one tile */
    uint8_t *carries;     /* borrowed, if the program resumes groups: their carries, which are updated in place */
} Evaluator;

/* Rows of the slice that are computed together. */
typedef struct {
    const Slice *slice;
    size_t first;
    size_t rows;
    uint64_t number; /* from 1, over all slices */

    /* Rows of the tile, set by the caller. If the program folds by run, they are the rows that start a run, and values
     * after the fold have a row for each. If it resumes groups, they are the rows that resume one. */
    const uint32_t *cuts;
    size_t cut_count;
    bool fresh; /* no run is open before the tile */

    /* If the program follows links and folds by run: the tile's rows, those first that are the very first of a group.
     */
    const uint32_t *arrivals;
    size_t new_groups; /* how many of those there are */
} Tile;

/* Close the evaluator even if this fails. */
MUST_CHECK bool evaluator_open(Evaluator *evaluator, const Program *program, InstructionSet set, Error *err);

/* Starts a tile of `rows` rows, at most `tile_rows`, from `start` rows after the slice's first. The values of earlier
 * tiles are then gone. */
Tile evaluator_tile(Evaluator *evaluator, const Slice *slice, size_t start, size_t rows);

/* The tile's values of `value`, computed when first asked for. They may be put in `out`, unless it is NULL, to save the
 * caller a copy. */
const uint8_t *evaluator_values(const Evaluator *evaluator, Value value, const Tile *tile, uint8_t *out);

/* The tile's operands of a fold, from row `start` on, with its states within `states`. */
FoldArguments evaluator_operands(const Evaluator *evaluator, Value fold, const Tile *tile, size_t start,
                                 uint8_t *states);

static inline const FoldLoops *evaluator_fold_loops(const Evaluator *evaluator, Value fold)
{
    const Fold *own = evaluator->program->instructions[fold].fold;
    return own->combine ? &user_fold_loops : &evaluator->set.fold_loops[own - folds];
}

void evaluator_close(Evaluator *evaluator);
