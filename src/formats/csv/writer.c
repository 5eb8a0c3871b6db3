#include "formats/csv/writer.h"

#include "batch/verbatim_cells.h"
#include "formats/csv/grammar/syntax.h"
#include "formats/csv/rows.h"
#include "formats/csv/tables.h"
#include "formats/text/formula_guard.h"
#include "formats/text/text_writer.h"
#include "kernels/text/cell_text.h"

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
    return (self->style.uses_vectors ? csv_join_rows_with_vectors : join_rows)(writer, tile, buffer, err);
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
