/* formats/text/text_writer.h: what the text formats share. Rows are written a tile at a time: each column is spelt in a
 * loop of its own, and then the format joins the cells. */
#pragma once

#include "formats/text/render.h"

enum { PIECE_BYTES = 16 << 20 }; /* `encode` stops once it has made so many: a long cell may be in every row */

typedef struct {
    const Rows *rows;
    size_t first, count; /* among the kept rows */
    const SpeltColumn *spelt;
} Tile;

typedef struct TextWriter TextWriter;
struct TextWriter {
    Writer base;
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
    bool joins_values; /* columns of text are not spelt: `join` takes them from the rows */
    /* Appends whole rows, and lowers the tile's count if it stops early, as it does before a bad one. */
    bool (*join)(const TextWriter *self, Tile *tile, Buffer *out, Error *err);
};

/* The `encode` of a TextWriter. */
MUST_CHECK bool text_encode(const Writer *self, const Rows *rows, Encoded *out, Error *err);

/* A row's value in a column of text. */
static inline CsvText text_value(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t row)
{
    return csv_text(rows_text(rows, column, row), column->is_verbatim ? style->dialect.quote : CSV_NONE);
}

static inline STRING spelt_cell(const SpeltColumn *spelt, size_t place)
{
    return span_text(column_at(&spelt->list.cells, place), spelt->list.text);
}
