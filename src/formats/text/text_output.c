#include "formats/text/text_output.h"

#include "batch/verbatim_cells.h"

Dialect dialect_of_options(const TextOptions *text)
{
    int separator = text->separator != MARK_NONE ? text->separator : text->style.decimal_comma ? ';' : ',';
    return (Dialect){separator, text->quote, MARK_NONE, '\n', MARK_NONE, false};
}

TextStyle text_style_for(const WriterRequest *request)
{
    const TextOptions *text = &request->input->text;
    TextStyle style = {.dialect = dialect_of_options(text),
                       .decimal_comma = text->style.decimal_comma,
                       .thousands = text->style.thousands,
                       .precision = request->precision,
                       .zone = request->input->zone,
                       .uses_vectors = text->uses_vectors,
                       .uses_vbmi2 = text->uses_vbmi2};
    for (size_t i = 0; i < reader_input_count(request->reader); i++) {
        const Reader *input = reader_input(request->reader, i);
        if (input->cells) {
            TextForm form = input->cells->form(input);
            style.dialect = form.dialect;
            style.crlf = form.crlf;
            break;
        }
    }
    if (style.dialect.quote == MARK_NONE)
        style.dialect.quote = '"';
    return style;
}

/* With no `dialect`, each input keeps its own, but for the escape: `cell_value` knows only doubled quotes. */
static void set_cell_dialects(Reader *reader, const Dialect *dialect, bool are_bare)
{
    for (size_t i = 0; i < reader_input_count(reader); i++) {
        Reader *input = reader_input(reader, i);
        if (!input->cells)
            continue;
        Dialect wanted = dialect ? *dialect : input->cells->form(input).dialect;
        wanted.escape = dialect ? wanted.escape : MARK_NONE;
        wanted.quote = are_bare ? MARK_NONE : wanted.quote;
        input->cells->set_dialect(input, wanted);
    }
}

/* How many columns from `first` on are neighbours in an input of text, and so can pass through as one. */
static size_t pass_through_length(const WriterRequest *request, size_t first)
{
    size_t field = request->columns[first].input_field, own = field, end = first;
    if (field == COMPUTED_COLUMN)
        return 0;
    const Reader *input = reader_input(request->reader, reader_input_of(request->reader, &own));
    while (input->cells && end < request->column_count && own + (end - first) < input->fields.leaf_count &&
           request->columns[end].input_field == field + (end - first))
        end++;
    return end - first;
}

static TextOutput bind_columns(const WriterRequest *request, TextStyle style, bool are_bare, bool looks_into_cells)
{
    Reader *reader = request->reader;
    OutputColumn *columns = ARENA_NEW(request->arena, OutputColumn, request->column_count);
    size_t count = 0;
    for (size_t i = 0; i < request->column_count;) {
        size_t length = looks_into_cells ? 0 : pass_through_length(request, i);
        if (!length) {
            columns[count] = request->bind_column(request, i++);
            columns[count++].is_verbatim &= !are_bare;
            continue;
        }
        uint32_t offset = reader_pass_through(reader, request->columns[i].input_field, length);
        columns[count++] = (OutputColumn){
            .type = TYPE_STRING, .value = {TABLE_RECORDS, offset}, .presence = {TABLE_NONE, 0}, .is_verbatim = true};
        i += length;
    }
    return (TextOutput){style, columns, count};
}

TextOutput text_output_of_cells(const WriterRequest *request, TextStyle style)
{
    bool are_bare = text_cells_are_bare(request, style.guards_formulas);
    set_cell_dialects(request->reader, &style.dialect, are_bare);
    return bind_columns(request, style, are_bare, style.guards_formulas);
}

bool text_ask_for_values(const WriterRequest *request, TextStyle *style)
{
    *style = text_style_for(request);
    style->dialect.separator = ','; /* between blanks, a missing number would be written "" */
    bool are_bare = text_cells_are_bare(request, true);
    set_cell_dialects(request->reader, NULL, are_bare);
    return are_bare;
}

TextOutput text_output_of_values(const WriterRequest *request)
{
    TextStyle style;
    bool are_bare = text_ask_for_values(request, &style);
    return bind_columns(request, style, are_bare, true);
}

bool text_output_describe(const WriterRequest *request, bool untyped_as_text, Writer *writer, Error *err)
{
    if (!request->wants_layout)
        return true;
    if (!request->type_columns(request, &writer->layout, err))
        return false;
    for (size_t i = 0; untyped_as_text && i < request->column_count; i++)
        if (request->columns[i].is_untyped)
            writer->layout.leaves[i] = (Leaf){.name = request->columns[i].name, .type = TYPE_STRING};
    return arrange_output_record(&writer->layout, err);
}
