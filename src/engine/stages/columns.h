/* engine/stages/columns.h: the columns of one slice. Each has a row for each of the slice's records, halo included. A
 * row that no pass has computed is zeros. */
#pragma once

#include "batch/column.h"
#include "program/backend.h"
#include "program/passes.h"

/* A range of the slice's records. */
typedef struct {
    size_t first, count;
} RowRange;

/* One worker's columns. Starts zeroed, and keeps its memory from batch to batch. */
typedef struct {
    const Passes *passes;
    Buffer *buffers;        /* one for each column */
    const uint8_t *records; /* the slice's, if they serve as the column `borrowed`; else NULL */
    size_t borrowed;
    Buffer *text; /* the batch's, which the columns' Spans point into */
} Columns;

/* The latest rows of one pass's columns, on their way to the next slice. Starts zeroed. */
typedef struct {
    Buffer values, text;
    size_t rows;
} ColumnHistory;

/* Close the columns even if this fails. */
MUST_CHECK bool columns_open(Columns *columns, const Passes *passes, const Allocator *memory, Buffer *text, Error *err);

static inline uint8_t *columns_at(const Columns *columns, size_t column, size_t row)
{
    uint8_t *first =
        columns->records && column == columns->borrowed ? (uint8_t *)columns->records : columns->buffers[column].data;
    return first + row * column_row_bytes(columns->passes->columns[column]);
}

/* If the pass would only copy records that are a single value, makes the slice's records its column, and returns true.
 * `stride` is their size. */
bool columns_borrow(Columns *columns, const Pass *pass, const Slice *slice, size_t stride);

/* Makes room for `total` rows of the pass's columns, and clears those outside `rows`. */
MUST_CHECK bool columns_prepare(Columns *columns, const Pass *pass, size_t total, RowRange rows, Error *err);

/* Clears the pass's columns from row `first` up to `total`. */
void columns_clear_from(Columns *columns, const Pass *pass, size_t first, size_t total);

/* Fills `rows` of the pass's columns from its program's `outputs`. It may exchange the memory of the two. */
MUST_CHECK bool columns_take(Columns *columns, const Pass *pass, RowRange rows, Buffer *outputs, Error *err);

/* Fills the rows before `rows` from `history`, and then puts the latest rows there. Call it for the slices in input
 * order. */
MUST_CHECK bool columns_exchange_history(Columns *columns, const Pass *pass, RowRange rows, ColumnHistory *history,
                                         Error *err);

/* Points `slice`, whose records are the input's and `stride` bytes each, at records laid out by `packing`. They are put
 * together in `room` if need be. */
MUST_CHECK bool columns_pack(const Columns *columns, Packing packing, size_t stride, Slice *slice, Buffer *room,
                             Error *err);

void columns_close(Columns *columns);
