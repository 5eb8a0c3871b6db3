#include "formats/csv/writer.h"

#include "base/inline.h"
#include "formats/csv/tables.h"
#include "formats/text/text_writer.h"

enum { ROW_END_BYTES = sizeof "\"\"\r\n", SHORT_CELL = 16, MEDIUM_CELL = BUFFER_SLACK, FEW_COLUMNS = 3 };

/* Ends the row that starts at `start`. One of nothing but separators would be skipped as blank when it is read. */
static char *end_row(const TextStyle *style, char *start, char *end)
{
    char *filled = start;
    while (filled < end && (uint8_t)*filled == style->dialect.separator)
        filled++;
    if (filled == end) {
        memmove(start + 2, start, (size_t)(end - start));
        start[0] = start[1] = (char)style->dialect.quote;
        end += 2;
    }
    if (style->crlf)
        *end++ = '\r';
    *end++ = (char)style->dialect.newline;
    return end;
}

/* Appends up to `*rows` rows, and says how many. All but long cells take a copy of fixed size, which is inlined. The
 * first is often a whole row of the input. With a constant `count`, the columns stay in registers. */
ALWAYS_INLINE bool assemble_cells(const TextStyle *style, const RenderedColumn *rendered, size_t count, bool is_few,
                                  size_t *rows, Buffer *buffer, Error *err)
{
    CellList few[FEW_COLUMNS];
    for (size_t i = 0; is_few && i < count; i++)
        few[i] = rendered[i].list;
    const size_t short_rows = *rows * (count * (MEDIUM_CELL + 1) + ROW_END_BYTES);
    size_t first_short =
        2 * (size_t)SHORT_CELL; /* 0 once a first cell was longer: where that varies, it is mispredicted */
    const char separator = (char)style->dialect.separator, newline = (char)style->dialect.newline;
    const bool crlf = style->crlf;
    if (!buffer_reserve(buffer, short_rows, err))
        return false;
    char *out = (char *)buffer->data + buffer->size;
    size_t row = 0;
    for (size_t end = *rows; row < end; row++) {
        size_t filled = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            const CellList *list = is_few ? &few[i] : &rendered[i].list;
            STRING cell = span_text(column_at(&list->cells, row), list->text);
            if (__builtin_expect(cell.length <= (i ? SHORT_CELL : first_short), 1)) {
                memcpy(out, cell.bytes, i ? SHORT_CELL : 2 * SHORT_CELL);
            } else if (cell.length <= MEDIUM_CELL) {
                memcpy(out, cell.bytes, MEDIUM_CELL);
                first_short = i ? first_short : 0;
            } else {
                buffer->size = (size_t)(out - (char *)buffer->data);
                if (!buffer_reserve(buffer, cell.length + short_rows, err))
                    return false;
                out = memcpy(buffer->data + buffer->size, cell.bytes, cell.length);
                end = buffer->size > PIECE_BYTES ? row + 1 : end;
            }
            out += cell.length;
            *out++ = separator;
            filled += cell.length;
        }
        if (__builtin_expect(crlf || out[-(ptrdiff_t)(filled + count)] == separator, 0))
            out = end_row(style, out - (filled + count), out - 1);
        else
            out[-1] = newline;
    }
    buffer->size = (size_t)(out - (char *)buffer->data);
    *rows = row;
    return true;
}

static bool assemble_rows(const TextWriter *writer, RowTile *tile, Buffer *buffer, Error *err)
{
    switch (writer->count) {
    case 1:
        return assemble_cells(&writer->style, tile->rendered, 1, true, &tile->count, buffer, err);
    case 2:
        return assemble_cells(&writer->style, tile->rendered, 2, true, &tile->count, buffer, err);
    case 3:
        return assemble_cells(&writer->style, tile->rendered, 3, true, &tile->count, buffer, err);
    default:
        return assemble_cells(&writer->style, tile->rendered, writer->count, false, &tile->count, buffer, err);
    }
}

static STRING assemble_header(Arena *arena, const TextStyle *style, const STRING *headings, size_t count)
{
    size_t size = count + ROW_END_BYTES;
    for (size_t i = 0; i < count; i++)
        size += headings[i].length;
    char *start = ARENA_NEW(arena, char, size), *end = start;
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, headings[i].bytes, headings[i].length);
        *end++ = (char)style->dialect.separator;
    }
    return (STRING){(const U8 *)start, count ? (size_t)(end_row(style, start, end - 1) - start) : 0};
}

Writer *csv_writer_new(Arena *arena, TextOutput output, const STRING *headings, size_t heading_count)
{
    TextStyle style = output.style;
    const char *number_bytes = style.decimal_comma ? "0123456789+-.einfa:TZ," : "0123456789+-.einfa:TZ";
    style.quotes_numbers = strchr(number_bytes, style.dialect.separator) || strchr(number_bytes, style.dialect.quote);
    TextWriter *writer = ARENA_NEW(arena, TextWriter, 1);
    *writer = (TextWriter){
        .base = {.header = assemble_header(arena, &style, headings, heading_count),
                 .encode = text_encode,
                 .device_tables = csv_print_tables},
        .style = style,
        .columns = output.columns,
        .count = output.count,
        .assemble_rows = assemble_rows,
    };
    return &writer->base;
}
