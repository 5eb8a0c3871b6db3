/* Gives the chosen columns their form in text. */
#include "plan/output.h"

#include "format/text_writer.h"

static TextStyle text_style(const Planner *planner)
{
    const Request *request = planner->request;
    const CsvOptions *csv = &request->csv;
    int comma = csv->style.decimal_comma ? ';' : ',';
    TextStyle style = {.dialect = {csv->separator == CSV_NONE ? comma : csv->separator, csv->quote, CSV_NONE, '\n'},
                       .decimal_comma = csv->style.decimal_comma,
                       .precision = request->precision == NO_PRECISION ? -1 : (int)request->precision,
                       .uses_vectors = csv->uses_vectors};
    for (size_t part = reader_part_count(planner->reader); part--;) { /* the first text decides */
        const CsvReader *reader = (const CsvReader *)reader_part(planner->reader, part);
        if (!reader_part(planner->reader, part)->is_text)
            continue;
        style.dialect = reader->files[reader->first_file].dialect;
        style.crlf = reader->files[reader->first_file].crlf;
    }
    if (request->to == FORMAT_TSV)
        style.dialect.separator = '\t';
    else if (request->to == FORMAT_CSV && (style.dialect.separator == '\t' || style.dialect.separator == CSV_BLANKS))
        style.dialect.separator = comma;
    if (style.dialect.quote == CSV_NONE)
        style.dialect.quote = '"';
    return style;
}

static bool write_heading(Planner *planner, const CsvDialect *dialect, Choice choice, STRING *heading, Error *err)
{
    CsvReader *reader =
        !choice_is_computed(planner, &choice) && planner->reader->is_text ? (CsvReader *)planner->reader : NULL;
    /* A bare mark in the header could be taken for the separator when the output is read. */
    bool has_mark = strpbrk(choice.name, "\t;|");
    if (reader && (!has_mark || reader->files[reader->first_file].dialect.separator == dialect->separator)) {
        if (!csv_reader_heading(reader, choice.field, heading, err))
            return false;
        heading->bytes = (const U8 *)arena_copy(planner->arena, (const char *)heading->bytes, heading->length);
        return true;
    }
    size_t length = strlen(choice.name);
    char *cell = ARENA_NEW(planner->arena, char, 2 * length + 2);
    char *end = (has_mark ? csv_put_quoted : csv_put_value)(dialect, cell, choice.name, length);
    *heading = (STRING){(const U8 *)cell, (size_t)(end - cell)};
    return true;
}

/* How many choices from `first` on are neighbouring columns of a text input, and so pass through as one. */
static size_t stretch_length(const Planner *planner, Choices choices, size_t first)
{
    size_t end = first;
    while (planner->reader->is_text && end < choices.count && !choice_is_computed(planner, &choices.items[end]) &&
           choices.items[end].field == choices.items[first].field + (end - first))
        end++;
    return end - first;
}

bool plan_text_output(Planner *planner, Choices choices, Plan *plan, Error *err)
{
    const Request *request = planner->request;
    TextStyle style = text_style(planner);
    for (size_t part = 0; part < reader_part_count(planner->reader); part++)
        if (reader_part(planner->reader, part)->is_text)
            ((CsvReader *)reader_part(planner->reader, part))->output = style.dialect;
    OutputColumn *columns = ARENA_NEW(planner->arena, OutputColumn, choices.count);
    size_t count = 0, heading_count = request->csv.no_header || request->no_header_out ? 0 : choices.count;
    for (size_t i = 0; i < choices.count;) {
        size_t length = stretch_length(planner, choices, i);
        if (!length) {
            columns[count++] = plan_value_column(planner, &choices.items[i++]);
            continue;
        }
        uint32_t offset = csv_reader_pass_through((CsvReader *)planner->reader, choices.items[i].field, length);
        columns[count++] = (OutputColumn){
            .type = TYPE_STRING, .value = {TABLE_RECORDS, offset}, .presence = {TABLE_NONE, 0}, .is_verbatim = true};
        i += length;
    }
    STRING *headings = ARENA_NEW(planner->arena, STRING, heading_count);
    for (size_t i = 0; i < heading_count; i++)
        if (!write_heading(planner, &style.dialect, choices.items[i], &headings[i], err))
            return false;
    plan->text_output = (TextOutput){style, columns, count};
    plan->job.writer = text_writer_new(planner->arena, style, columns, count, headings, heading_count);
    if (!request->schema_out)
        return true;
    plan->output = plan_typed_layout(planner, choices);
    plan->output.format = style.dialect.separator == '\t' ? FORMAT_TSV : FORMAT_CSV;
    return plan_arrange_as_c(&plan->output, err);
}
