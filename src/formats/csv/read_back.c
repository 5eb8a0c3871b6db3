#include "formats/csv/read_back.h"

#include "formats/csv/grammar/syntax.h"
#include "kernels/text/cell_text.h"

/* A bare cell can end with a CR only in the middle of an input row. */
static bool may_end_with_return(const WriterRequest *request, const TextOutput *output)
{
    const Reader *reader = reader_input(request->reader, 0);
    bool ends_as_input = reader_input_count(request->reader) == 1 && reader->cells && reader->source.count == 1 &&
                         dialect_is_plain(&output->style.dialect) &&
                         request->columns[request->column_count - 1].input_field == reader->fields.leaf_count - 1;
    return output->columns[output->count - 1].is_verbatim && !ends_as_input;
}

void read_back_open(ReadBack *read_back, const WriterRequest *request, const TextOutput *output,
                    bool separator_is_named)
{
    const TextStyle *style = &output->style;
    bool is_lone = request->column_count == 1;
    int assumed = style->decimal_comma ? ';' : ',';
    *read_back = (ReadBack){.dialect = style->dialect,
                            .lacks_quotes = request->input->text.quote == MARK_NONE,
                            .keeps_blank = request->input->text.keep_blank,
                            .lone_mark = MARK_NONE};
    if (!output->count)
        return;
    if (is_lone && !separator_is_named && style->dialect.separator != assumed && type_is_text(output->columns->type))
        read_back->lone_mark = assumed;
    read_back->checks_rows = read_back->lone_mark != MARK_NONE || style->dialect.comment != MARK_NONE ||
                             may_end_with_return(request, output);

    /* A reader takes the first of these that it finds. Without a header, it knows a decimal comma for what it is. */
    char *marks = stpcpy(read_back->first_marks, style->dialect.newline == '\r' ? "\n" : "\r");
    for (const char *mark = CSV_SEPARATORS; !separator_is_named && *mark; mark++) {
        if (*mark == style->dialect.separator && !is_lone)
            break;
        if (*mark != ',' || request->has_header || !style->decimal_comma)
            *marks++ = *mark;
    }
}

bool read_back_may_change(const ReadBack *read_back, const RowTile *tile, size_t count)
{
    bool any = false;
    for (size_t row = 0; row < tile->count; row++) {
        STRING last = rendered_cell(&tile->rendered[count - 1], row);
        any |= last.length && last.bytes[last.length - 1] == '\r';
    }
    for (size_t row = 0; read_back->dialect.comment != MARK_NONE && row < tile->count; row++)
        any |= *rendered_cell(tile->rendered, row).bytes == read_back->dialect.comment;
    for (size_t row = 0; read_back->lone_mark != MARK_NONE && row < tile->count && !any; row++) {
        STRING cell = rendered_cell(tile->rendered, row);
        any = memchr(cell.bytes, read_back->lone_mark, cell.length);
    }
    return any;
}

/* Whether a bare cell, which is not empty, needs quotes in the output's first row. */
static bool misleads_at_top(const ReadBack *read_back, STRING cell, STRING row)
{
    for (const char *mark = read_back->first_marks; *mark; mark++)
        if (memchr(cell.bytes, *mark, cell.length))
            return true;
    bool has_bom = cell.length >= strlen(UTF8_BOM) && memcmp(cell.bytes, UTF8_BOM, strlen(UTF8_BOM)) == 0;
    return cell.bytes == row.bytes && (has_bom || (cell.length == row.length && !without_blanks(cell).length));
}

static bool needs_quotes(const ReadBack *read_back, STRING cell, STRING row, bool is_first)
{
    const U8 *end = cell.bytes + cell.length;
    if (!cell.length || (cell.bytes[0] == read_back->dialect.quote && !read_back->lacks_quotes))
        return false;
    return (cell.bytes == row.bytes && cell.bytes[0] == read_back->dialect.comment) ||
           (end == row.bytes + row.length && end[-1] == '\r') ||
           (read_back->lone_mark != MARK_NONE && memchr(cell.bytes, read_back->lone_mark, cell.length)) ||
           (is_first && misleads_at_top(read_back, cell, row));
}

bool read_back_append(ReadBack *read_back, STRING row, bool is_first, Buffer *out, Error *err)
{
    Dialect dialect = read_back->dialect;
    dialect.quote = read_back->lacks_quotes ? MARK_NONE : dialect.quote;
    for (size_t at = 0, end; at <= row.length; at = end + 1) {
        end = csv_cell_end(&dialect, row.bytes, at, row.length);
        STRING cell = {row.bytes + at, end - at};
        bool is_misread = needs_quotes(read_back, cell, row, is_first);
        if (!buffer_reserve(out, 2 * cell.length + sizeof "\"\"", err))
            return false;
        if (is_misread && read_back->lacks_quotes)
            read_back->has_misread_row = true;
        char *start = (char *)out->data + out->size;
        char *next = is_misread && !read_back->lacks_quotes
                         ? put_quoted_cell(&dialect, start, (const char *)cell.bytes, cell.length)
                         : mempcpy(start, cell.bytes, cell.length);
        if (end < row.length)
            *next++ = (char)row.bytes[end];
        out->size += (size_t)(next - start);
    }
    return true;
}

const char *read_back_note(const ReadBack *read_back)
{
    if (read_back->has_misread_row)
        return read_back->has_blank_row
                   ? "under --quote none, some rows are blank, which only --keep-blank reads back, and others lack "
                     "quotes that they need"
                   : "under --quote none, some cells lack the quotes that they need to be read back as they are";
    return read_back->has_blank_row
               ? "under --quote none, a row of missing values is written blank; to read it back, use --keep-blank"
               : NULL;
}
