/* cpu/registers.h: where an evaluator holds each instruction's values. */
#pragma once

#include "cpu/evaluator.h"

struct Register {
    const uint8_t *values; /* this tile's: in `own`, in an output, or still in the records */
    uint8_t *own;
    size_t row_bytes;
    uint64_t tile; /* the number of the tile that `values` belongs to */
    bool adjacent; /* LOAD: the leaves follow one another in the record */

    /* Loads of one field for nearby neighbours share a copy, which the first of them holds. */
    Register *holder;
    int64_t least_shift, most_shift;
    const uint8_t *shared;
    uint64_t shared_tile;

    bool is_borrowed;    /* from its instruction's `earlier`, a row on: a tail is the next row's head */
    bool lacks_last_row; /* it is, or is made from one that is */
};
