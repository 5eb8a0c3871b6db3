/* cpu/registers.h: where an evaluator holds each instruction's values. */
#pragma once

#include "cpu/evaluator.h"

struct Register {
    const uint8_t *values; /* this tile's: in `own`, in an output, or still in the records */
    uint8_t *own;          /* the register's own space in the evaluator's scratch */
    size_t row_bytes;
    uint64_t tile;      /* the number of the tile that `values` belongs to */
    Combiner *combiner; /* owned; NULL unless the instruction is a user's fold */
    bool adjacent;      /* LOAD: the leaves follow one another in the record */

    /* Loads of one field at nearby shifts share one copy, in the register of the first such load. That register is the
     * `holder`, and only it uses the next four members. NULL if the load shares nothing. */
    Register *holder;
    int64_t least_shift, most_shift;
    const uint8_t *shared;
    uint64_t shared_tile;

    /* Loads of flags that lie in one word of the records share a dense copy of that word, which spares each a pass over
     * the records. The first such load holds it. NULL if the load shares none. */
    Register *word_holder;
    uint8_t *words;
    uint64_t words_tile;

    /* The values are those of the instruction's `earlier`, one row on. For example, a row ends a run exactly if the
     * next row starts one. */
    bool is_borrowed;
    bool lacks_last_row; /* the register is borrowed, or is computed from a borrowed one */
};
