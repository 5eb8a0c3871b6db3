/* formats/text/text_writer.h: what the text formats share. Rows are written a tile at a time: each column is rendered
 * in a loop of its own, and then the format assembles the cells into rows. */
#pragma once

#include "formats/text/render.h"

enum { PIECE_BYTES = 16 << 20 }; /* `encode` stops after this many bytes, since every row may repeat a long cell */

typedef struct {
    const Rows *rows;
    size_t first, count; /* among the kept rows */
    const RenderedColumn *rendered;
} RowTile;

typedef struct TextWriter TextWriter;
struct TextWriter {
    Writer base;
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
    bool takes_text_from_rows; /* columns of text are not rendered: `assemble_rows` takes them from the rows */
    /* Appends the tile's rows. If it stops early, as it does before a bad row, it lowers the tile's `count`. */
    bool (*assemble_rows)(const TextWriter *self, RowTile *tile, Buffer *out, Error *err);
};

/* The `encode` of a TextWriter. */
MUST_CHECK bool text_encode(const Writer *self, const Rows *rows, Encoded *out, Error *err);

/* A row's value in a column of text. */
static inline CellValue text_value(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t row)
{
    return cell_value(rows_text(rows, column, row), column->is_verbatim ? style->dialect.quote : MARK_NONE);
}

static inline STRING rendered_cell(const RenderedColumn *rendered, size_t index)
{
    return span_text(column_at(&rendered->list.cells, index), rendered->list.text);
}
