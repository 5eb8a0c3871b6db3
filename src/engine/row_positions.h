/* engine/row_positions.h: the file and line of rows that have left their batch. Only messages need them.
 *
 * A *position list* is a Buffer that holds such positions in input order, and starts empty.
 */
#pragma once

#include "batch/batch.h"

/* Adds to the position list the batch's rows from `first` on. */
MUST_CHECK bool position_list_add(Buffer *list, const Batch *batch, size_t first, Error *err);

/* Drops up to `rows` of the list's earliest rows. Returns by how many the list fell short. */
size_t position_list_drop(Buffer *list, size_t rows);

/* Moves up to `*rows` of the list's earliest positions to the batch's `start` and `lines`. Lowers `*rows` to those that
 * one batch can describe, which lie in one file. */
MUST_CHECK bool position_list_take(Buffer *list, size_t *rows, Batch *batch, Error *err);

/* Where a slice's rows came from. */
typedef struct {
    SourcePosition before; /* the position of the row before the slice's first */
    Buffer held;           /* a position list of the leading rows, which waited in the halo */
    size_t dropped;        /* leading rows that were taken out of the slice, being only a part's neighbours */
} RowPositions;

/* The position of `row`, which counts from the slice's first row and may be -1. */
SourcePosition row_positions_find(const RowPositions *positions, const Batch *batch, int64_t row);
