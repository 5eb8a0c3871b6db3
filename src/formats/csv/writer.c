#include "formats/csv/writer.h"

#include "base/inline.h"
#include "batch/verbatim_cells.h"
#include "formats/csv/tables.h"
#include "formats/text/formula_guard.h"
#include "formats/text/text_writer.h"
#include "kernels/text/cell_text.h"

enum { ROW_END_BYTES = sizeof "\"\"\r\n", SHORT_CELL = 16, MEDIUM_CELL = BUFFER_SLACK, FEW_COLUMNS = 3 };

/* Ends the row that starts at `start`. A row of separators alone gets "", or it would be read back as blank. */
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

/* Appends up to `*rows` rows, and says how many. A cell that is not long takes a copy of fixed size, which is inlined;
 * the first cell gets a larger one, as it is often a whole row of the input. With a constant `count`, the columns stay
 * in registers. */
ALWAYS_INLINE bool assemble_cells(const TextStyle *style, const RenderedColumn *rendered, size_t count, bool is_few,
                                  size_t *rows, Buffer *buffer, Error *err)
{
    CellList few[FEW_COLUMNS];
    for (size_t i = 0; is_few && i < count; i++)
        few[i] = rendered[i].list;
    const size_t short_rows = *rows * (count * (MEDIUM_CELL + 1) + ROW_END_BYTES);
    /* Falls to 0 once a first cell is longer, since a branch on lengths that vary is mispredicted. */
    size_t first_short = 2 * (size_t)SHORT_CELL;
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

/* A column's cell in the header: as the input spells it, where that will do. */
static bool make_heading(const WriterRequest *request, const TextStyle *style, const RequestedColumn *column,
                         STRING *heading, Error *err)
{
    Reader *reader = request->reader;
    bool is_in_input = column->input_field != COMPUTED_COLUMN && reader->cells &&
                       !text_cells_are_bare(request, style->guards_formulas);
    /* A bare mark in the header could be taken for the separator when the output is read. */
    bool has_mark = strpbrk(column->name, "\t;|");
    if (is_in_input && (!has_mark || reader->cells->form(reader).dialect.separator == style->dialect.separator)) {
        if (!reader->cells->heading(reader, column->input_field, heading, err))
            return false;
        heading->bytes = (const U8 *)arena_copy(request->arena, (const char *)heading->bytes, heading->length);
    } else {
        size_t length = strlen(column->name);
        char *cell = ARENA_NEW(request->arena, char, 2 * length + 2);
        *heading = text_between(
            cell, (has_mark ? put_quoted_cell : put_cell_value)(&style->dialect, cell, column->name, length));
    }
    if (style->guards_formulas) {
        char *cell = ARENA_NEW(request->arena, char, 2 * heading->length + GUARD_BYTES);
        *heading = text_between(cell, put_guarded(style, *heading, true, cell));
    }
    return true;
}

bool csv_writer_make(const WriterRequest *request, TextStyle style, Writer **made, Error *err)
{
    const char *number_bytes = style.decimal_comma ? "0123456789+-.einfa:TZ," : "0123456789+-.einfa:TZ";
    style.quotes_numbers = strchr(number_bytes, style.dialect.separator) || strchr(number_bytes, style.dialect.quote);
    style.guards_formulas = request->spreadsheet;
    TextOutput output = text_output_of_cells(request, style);
    size_t heading_count = request->has_header ? request->column_count : 0;
    STRING *headings = ARENA_NEW(request->arena, STRING, heading_count);
    for (size_t i = 0; i < heading_count; i++)
        if (!make_heading(request, &style, &request->columns[i], &headings[i], err))
            return false;
    TextWriter *writer = ARENA_NEW(request->arena, TextWriter, 1);
    *writer = (TextWriter){
        .base = {.header = assemble_header(request->arena, &style, headings, heading_count),
                 .encode = text_encode,
                 .device_tables = csv_print_tables},
        .style = style,
        .columns = output.columns,
        .count = output.count,
        .assemble_rows = assemble_rows,
    };
    *made = &writer->base;
    if (!text_output_describe(request, false, *made, err))
        return false;
    writer->base.layout.format = style.dialect.separator == '\t' ? "tsv" : "csv";
    return true;
}
