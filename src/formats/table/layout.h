/* formats/table/layout.h: measured cells, aligned in columns as they stream by.
 *
 * The first rows are held back to find the widths. After them, a wider cell widens its column from its own row on. So
 * where a cell goes depends on the rows alone, not on how they were batched.
 */
#pragma once

#include "io/sink.h"
#include "kernels/value/values.h"

/* A row is a series of TableCells, unaligned, each followed by its cell's bytes. */
typedef struct {
    uint32_t length;
    uint32_t width : 31; /* on a terminal */
    uint32_t is_number : 1;
} TableCell;

typedef struct TableLayout TableLayout;

/* `header` is a row, which is borrowed, or empty. With `may_stall`, no row is held for much more than a second. */
TableLayout *table_layout_new(Arena *arena, size_t columns, STRING header, bool may_stall);

/* Takes whole rows. One thread at a time. */
MUST_CHECK bool table_layout_add(TableLayout *table, Sink *sink, STRING rows, Error *err);

/* Writes what is held, and frees all that `table_layout_add` took. */
MUST_CHECK bool table_layout_end(TableLayout *table, Sink *sink, Error *err);
