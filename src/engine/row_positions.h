/* engine/row_positions.h: where rows came from, once they have left their batch. Only messages need it. */
#pragma once

#include "batch/batch.h"

/* A `list` is a Buffer that these two keep. The first adds the batch's rows from `first` on. The second forgets up to
 * `rows` of the earliest, and returns how many more there were to forget. */
MUST_CHECK bool position_list_add(Buffer *list, const Batch *batch, size_t first, Error *err);
size_t position_list_drop(Buffer *list, size_t rows);

/* Those of a slice's rows. */
typedef struct {
    SourcePosition before; /* of the row before its first */
    Buffer held;           /* a list of those that are not its batch's own */
    size_t dropped;        /* from its start, as the neighbours of a part */
} RowPositions;

/* `row` counts from the slice's first, and may be -1. */
SourcePosition row_positions_find(const RowPositions *positions, const Batch *batch, int64_t row);
