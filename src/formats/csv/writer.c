#include "formats/csv/writer.h"

#include "base/inline.h"
#include "batch/verbatim_cells.h"
#include "formats/csv/grammar/syntax.h"
#include "formats/csv/tables.h"
#include "formats/text/formula_guard.h"
#include "formats/text/text_writer.h"
#include "kernels/text/cell_text.h"

enum { ROW_END_BYTES = sizeof "\"\"\r\n", SHORT_CELL = 16, MEDIUM_CELL = BUFFER_SLACK, FEW_COLUMNS = 3 };

/* Ends the row that starts at `start`. A row of separators alone gets "", or it would be read back as blank. */
static char *end_row(const CsvWriter *writer, char *start, char *end)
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

/* Appends up to `*rows` rows, and says how many. A cell that is not long takes a copy of fixed size, which is inlined;
 * the first cell gets a larger one, as it is often a whole row of the input. With a constant `count`, the columns stay
 * in registers. */
ALWAYS_INLINE bool assemble_cells(const CsvWriter *writer, const RenderedColumn *rendered, size_t count, bool is_few,
                                  size_t *rows, Buffer *buffer, Error *err)
{
    const TextStyle *style = &writer->text.style;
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
            out = end_row(writer, out - (filled + count), out - 1);
        else
            out[-1] = newline;
    }
    buffer->size = (size_t)(out - (char *)buffer->data);
    *rows = row;
    return true;
}

/* Appends a whole row, from its cells and their separators in `row`. */
static bool append_row(const CsvWriter *writer, const Buffer *row, bool is_first, Buffer *out, Error *err)
{
    size_t start = out->size;
    if (!read_back_append(writer->read_back, (STRING){row->data, row->size}, is_first, out, err) ||
        !buffer_reserve(out, ROW_END_BYTES, err))
        return false;
    char *text = (char *)out->data;
    out->size = (size_t)(end_row(writer, text + start, text + out->size) - text);
    return true;
}

static bool add_cell(const CsvWriter *writer, size_t index, STRING cell, Buffer *row, Error *err)
{
    row->size = index ? row->size : 0;
    return (!index || buffer_append(row, &(U8){(U8)writer->text.style.dialect.separator}, 1, err)) &&
           buffer_append(row, cell.bytes, cell.length, err);
}

/* For the rare tile in which some cell needs quotes for the place that it has now. */
static bool assemble_with_care(const CsvWriter *writer, RowTile *tile, Buffer *buffer, Error *err)
{
    Buffer joined = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < tile->count; row++) {
        for (size_t i = 0; ok && i < writer->text.count; i++)
            ok = add_cell(writer, i, rendered_cell(&tile->rendered[i], row), &joined, err);
        ok = ok && append_row(writer, &joined, false, buffer, err);
        tile->count = buffer->size > PIECE_BYTES ? row + 1 : tile->count;
    }
    buffer_free(&joined);
    return ok;
}

static bool assemble_rows(const TextWriter *self, RowTile *tile, Buffer *buffer, Error *err)
{
    const CsvWriter *writer = (const CsvWriter *)self;
    if (writer->read_back->checks_rows && read_back_may_change(writer->read_back, tile, self->count))
        return assemble_with_care(writer, tile, buffer, err);
    switch (self->count) {
    case 1:
        return assemble_cells(writer, tile->rendered, 1, true, &tile->count, buffer, err);
    case 2:
        return assemble_cells(writer, tile->rendered, 2, true, &tile->count, buffer, err);
    case 3:
        return assemble_cells(writer, tile->rendered, 3, true, &tile->count, buffer, err);
    default:
        return assemble_cells(writer, tile->rendered, self->count, false, &tile->count, buffer, err);
    }
}

/* Without a header, the first row shows a reader the dialect. Only here is it known which row that is. */
static bool write_rows(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    const CsvWriter *writer = (const CsvWriter *)self;
    if (*writer->has_written || !encoded.length)
        return sink_write(sink, encoded.bytes, encoded.length, err);
    *writer->has_written = true;
    Dialect dialect = writer->text.style.dialect;
    dialect.quote = writer->read_back->lacks_quotes ? MARK_NONE : dialect.quote;
    size_t next = csv_split_row(&dialect, (const char *)encoded.bytes, 0, encoded.length, NULL, 0).next;
    STRING row = csv_row_text(&dialect, encoded.bytes, 0, next);
    Buffer mended = {0};
    bool ok = read_back_append(writer->read_back, row, true, &mended, err);
    bool is_same = mended.size == row.length;
    size_t replaced = is_same ? 0 : row.length;
    ok = ok && (is_same || sink_write(sink, mended.data, mended.size, err)) &&
         sink_write(sink, encoded.bytes + replaced, encoded.length - replaced, err);
    buffer_free(&mended);
    return ok;
}

static const char *note(const Writer *self)
{
    return read_back_note(((const CsvWriter *)self)->read_back);
}

/* A column's cell in the header: as the input spells it, where that will do. */
static bool make_heading(const WriterRequest *request, const TextStyle *style, const RequestedColumn *column,
                         STRING *heading, Error *err)
{
    Reader *reader = reader_input(request->reader, 0); /* the fields of any later input have new names */
    bool is_in_input = column->input_field < reader->fields.leaf_count && reader->cells &&
                       !input_is_zipped(request->input) && !text_cells_are_bare(request, style->guards_formulas);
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

static bool make_header(const WriterRequest *request, CsvWriter *writer, Error *err)
{
    Buffer joined = {0}, header = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < request->column_count; i++) {
        STRING heading;
        ok = make_heading(request, &writer->text.style, &request->columns[i], &heading, err) &&
             add_cell(writer, i, heading, &joined, err);
    }
    ok = ok && append_row(writer, &joined, true, &header, err);
    if (ok)
        writer->text.base.header =
            (STRING){(const U8 *)arena_copy(request->arena, (const char *)header.data, header.size), header.size};
    buffer_free(&joined);
    buffer_free(&header);
    return ok;
}

bool csv_writer_make(const WriterRequest *request, TextStyle style, bool is_tsv, Writer **made, Error *err)
{
    const char *number_bytes = style.decimal_comma ? "0123456789+-.einfa:TZ," : "0123456789+-.einfa:TZ";
    style.quotes_numbers = strchr(number_bytes, style.dialect.separator) || strchr(number_bytes, style.dialect.quote);
    style.guards_formulas = request->spreadsheet;
    TextOutput output = text_output_of_cells(request, style);
    bool starts_with_row = !request->has_header && !request->is_later_part && output.count;
    CsvWriter *writer = ARENA_NEW(request->arena, CsvWriter, 1);
    *writer = (CsvWriter){
        .text = {.base = {.encode = text_encode,
                          .write = starts_with_row ? write_rows : NULL,
                          .note = note,
                          .device_tables = csv_print_tables},
                 .style = style,
                 .columns = output.columns,
                 .count = output.count,
                 .assemble_rows = assemble_rows},
        .read_back = ARENA_NEW(request->arena, ReadBack, 1),
        .has_written = ARENA_NEW(request->arena, bool, 1),
    };
    read_back_open(writer->read_back, request, &output,
                   is_tsv || request->input->text.separator == style.dialect.separator);
    *made = &writer->text.base;
    if ((request->has_header && output.count && !make_header(request, writer, err)) ||
        !text_output_describe(request, false, *made, err))
        return false;
    writer->text.base.layout.format = style.dialect.separator == '\t' ? "tsv" : "csv";
    return true;
}
