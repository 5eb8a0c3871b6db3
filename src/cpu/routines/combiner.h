/* cpu/routines/combiner.h: the loops of a user's fold, whose states a routine combines.
 *
 * Interpreting the combine row by row would be slow. So the rows are cut into segments, and each operation of the
 * combine runs as a vector loop with a lane for each segment. With three lanes and a sum:
 *
 *     rows       [3 1] [2 5] [4 1]
 *     totals        4     7     5      side by side
 *     starts      0     4     11       one after another, by the interpreter
 *     results    [3 4] [6 11] [15 16]  side by side
 *
 * For an array, the lanes are its elements, and one sweep down the rows is enough.
 */
#pragma once

#include "cpu/machine.h"
#include "cpu/routines/interpreter.h"

/* A dense array with a value of any one type for each lane. */
typedef Cell Lanes[BLOCK];

struct Combiner {
    const Fold *fold;
    Loop *const *loops;
    Interpreter interpreter;
    Lanes *lanes;                /* for each of the combine's values, and then for each member of the next state */
    size_t selects[MAX_MEMBERS]; /* for each member, the index of the loop that selects values of its type */
    U64 *scanned;                /* room for a tile's states, and one row more */
    BOOL *restarts;              /* room for a tile's flags */
};

/* The loops may then get up to `rows` rows of `width` states. Close the joiner even if this fails. */
MUST_CHECK bool combiner_open(Combiner *combiner, const Fold *fold, InstructionSet set, size_t rows, size_t width,
                              Error *err);

/* Their values and results are tuples, and their arguments must have a `combiner`. */
extern const FoldLoops user_fold_loops;

void combiner_close(Combiner *combiner);
