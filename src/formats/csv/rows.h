/* formats/csv/rows.h: rendered cells, joined into rows of CSV. The code is compiled twice: in writer.c for any
 * processor, and in vector_rows.c for one with vectors. */
#pragma once

#include "base/inline.h"
#include "formats/csv/writer.h"

enum { ROW_END_BYTES = sizeof "\"\"\r\n", SHORT_CELL = 32, MEDIUM_CELL = BUFFER_SLACK, FEW_COLUMNS = 3 };

/* Ends the row that starts at `start`. A row of separators alone gets "", or it would be read back as blank. */
static inline char *end_row(const CsvWriter *writer, char *start, char *end)
{
    const TextStyle *style = &writer->text.style;
    char *filled = start;
    while (filled < end && (uint8_t)*filled == style->dialect.separator)
        filled++;
    if (filled == end && writer->read_back->lacks_quotes) {
        writer->read_back->has_blank_row = !writer->read_back->keeps_blank;
    } else if (filled == end) {
        memmove(start + 2, start, (size_t)(end - start));
        start[0] = start[1] = (char)style->dialect.quote;
        end += 2;
    }
    if (style->crlf)
        *end++ = '\r';
    *end++ = (char)style->dialect.newline;
    return end;
}

/* Unlike memcpy, an assignment of this type takes the widest registers. */
ALWAYS_INLINE void copy_short_cell(char *out, const U8 *cell)
{
    typedef U8 ShortCell __attribute__((vector_size(SHORT_CELL), aligned(1), may_alias));
    *(ShortCell *)out = *(const ShortCell *)cell;
}

/* Appends up to `*rows` rows, and says how many. A cell that is not long takes a copy of fixed size, which is inlined.
 * With a constant `count`, the columns stay in registers. */
ALWAYS_INLINE bool join_cells(const CsvWriter *writer, const RenderedColumn *rendered, size_t count, bool is_few,
                              size_t *rows, Buffer *buffer, Error *err)
{
    enum { PREFETCH_DISTANCE = 1024 };
    const TextStyle *style = &writer->text.style;
    CellList few[FEW_COLUMNS];
    for (size_t i = 0; is_few && i < count; i++)
        few[i] = rendered[i].list;
    const size_t short_rows = *rows * (count * (MEDIUM_CELL + 1) + ROW_END_BYTES);
    /* The first cell is often a whole row of the input. This falls to 0 once one is longer, since a branch on lengths
     * that vary is mispredicted. */
    size_t first_short = SHORT_CELL;
    const char separator = (char)style->dialect.separator, newline = (char)style->dialect.newline;
    const U16 row_end = style->crlf ? '\r' | (U8)newline << 8 : (U8)newline;
    const size_t row_end_bytes = 1 + style->crlf;
    if (!buffer_reserve(buffer, short_rows, err))
        return false;
    char *out = (char *)buffer->data + buffer->size;
    size_t row = 0;
    for (size_t end = *rows; row < end; row++) {
        size_t filled = 0;
        bool may_be_blank = true;
        __builtin_prefetch(out + PREFETCH_DISTANCE);
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            const CellList *list = is_few ? &few[i] : &rendered[i].list;
            STRING cell = span_text(column_at(&list->cells, row), list->text);
            if (i == 0) {
                __builtin_prefetch(column_at(&list->cells, row) + PREFETCH_DISTANCE);
                __builtin_prefetch(cell.bytes + PREFETCH_DISTANCE);
                may_be_blank = !cell.length || (char)cell.bytes[0] == separator;
            }
            if (__builtin_expect(cell.length <= (i ? SHORT_CELL : first_short), 1)) {
                copy_short_cell(out, cell.bytes);
            } else if (cell.length <= MEDIUM_CELL) {
                copy_short_cell(out, cell.bytes);
                copy_short_cell(out + SHORT_CELL, cell.bytes + SHORT_CELL);
                first_short = i ? first_short : 0;
            } else {
                buffer->size = (size_t)(out - (char *)buffer->data);
                if (!buffer_reserve(buffer, cell.length + short_rows, err))
                    return false;
                out = memcpy(buffer->data + buffer->size, cell.bytes, cell.length);
                end = buffer->size > PIECE_BYTES ? row + 1 : end;
            }
            out += cell.length;
            if (!is_few || i + 1 < count)
                *out = separator;
            out++;
            filled += cell.length;
        }
        if (__builtin_expect(may_be_blank, 0)) {
            out = end_row(writer, out - (filled + count), out - 1);
        } else {
            memcpy(out - 1, &row_end, sizeof row_end);
            out += row_end_bytes - 1;
        }
    }
    buffer->size = (size_t)(out - (char *)buffer->data);
    *rows = row;
    return true;
}

/* The `assemble_rows` of a tile whose cells need no more quotes. */
static inline bool join_rows(const CsvWriter *writer, RowTile *tile, Buffer *buffer, Error *err)
{
    switch (writer->text.count) {
    case 1:
        return join_cells(writer, tile->rendered, 1, true, &tile->count, buffer, err);
    case 2:
        return join_cells(writer, tile->rendered, 2, true, &tile->count, buffer, err);
    case 3:
        return join_cells(writer, tile->rendered, 3, true, &tile->count, buffer, err);
    default:
        return join_cells(writer, tile->rendered, writer->text.count, false, &tile->count, buffer, err);
    }
}

/* The same, to be called only under `uses_vectors`. */
MUST_CHECK bool csv_join_rows_with_vectors(const CsvWriter *writer, RowTile *tile, Buffer *buffer, Error *err);
