/* Gives the chosen columns their form in text. */
#include "plan/output/output.h"

#include "batch/verbatim_cells.h"
#include "formats/csv/writer.h"
#include "formats/jsonl/writer.h"
#include "formats/table/writer.h"
#include "formats/text/formula_guard.h"

static bool writes_csv(const Request *request)
{
    return request->output.format != FORMAT_JSONL && request->output.format != FORMAT_TABLE;
}

/* Whether the writer needs the value of each cell, and so cannot take neighbouring ones together. */
static bool looks_into_cells(const Request *request)
{
    return !writes_csv(request) || request->output.spreadsheet;
}

/* Under --quote none, such a writer could not tell a quote that the reader has added from one that is text. */
static bool takes_bare_values(const Request *request)
{
    return looks_into_cells(request) && request->input.csv.quote == MARK_NONE;
}

static TextStyle text_style(const Planner *planner)
{
    const Request *request = planner->request;
    const CsvOptions *csv = &request->input.csv;
    int comma = csv->style.decimal_comma ? ';' : ',';
    TextStyle style = {.dialect = {csv->separator == MARK_NONE ? comma : csv->separator, csv->quote, MARK_NONE, '\n'},
                       .decimal_comma = csv->style.decimal_comma,
                       .thousands = csv->style.thousands,
                       .guards_formulas = request->output.spreadsheet && writes_csv(request),
                       .precision = request->output.precision == NO_PRECISION ? -1 : (int)request->output.precision,
                       .uses_vectors = csv->uses_vectors};
    for (size_t input = reader_input_count(planner->reader); input--;) { /* the first text decides */
        const Reader *reader = reader_input(planner->reader, input);
        if (!reader->cells)
            continue;
        style.dialect = reader->cells->form(reader).dialect;
        style.crlf = reader->cells->form(reader).crlf;
    }
    if (request->output.format == FORMAT_TSV)
        style.dialect.separator = '\t';
    else if (!writes_csv(request))
        style.dialect.separator = ','; /* so that a missing number is spelt as nothing */
    else if (request->output.format == FORMAT_CSV &&
             (style.dialect.separator == '\t' || style.dialect.separator == MARK_BLANKS))
        style.dialect.separator = comma;
    if (style.dialect.quote == MARK_NONE)
        style.dialect.quote = '"';
    return style;
}

static void set_cell_dialects(Planner *planner, Dialect dialect)
{
    for (size_t input = 0; input < reader_input_count(planner->reader); input++) {
        Reader *reader = reader_input(planner->reader, input);
        if (!reader->cells)
            continue;
        Dialect cells = writes_csv(planner->request) ? dialect : reader->cells->form(reader).dialect;
        if (takes_bare_values(planner->request))
            cells.quote = MARK_NONE;
        reader->cells->set_dialect(reader, cells);
    }
}

static bool write_heading(Planner *planner, const Dialect *dialect, SelectedColumn selected, STRING *heading,
                          Error *err)
{
    Reader *reader =
        !column_is_computed(planner, &selected) && planner->reader->cells && !takes_bare_values(planner->request)
            ? planner->reader
            : NULL;
    /* A bare mark in the header could be taken for the separator when the output is read. */
    bool has_mark = strpbrk(selected.name, "\t;|");
    if (reader && (!has_mark || reader->cells->form(reader).dialect.separator == dialect->separator)) {
        if (!reader->cells->heading(reader, selected.field, heading, err))
            return false;
        heading->bytes = (const U8 *)arena_copy(planner->arena, (const char *)heading->bytes, heading->length);
        return true;
    }
    size_t length = strlen(selected.name);
    char *cell = ARENA_NEW(planner->arena, char, 2 * length + 2);
    char *end = (has_mark ? put_quoted_cell : put_cell_value)(dialect, cell, selected.name, length);
    *heading = (STRING){(const U8 *)cell, (size_t)(end - cell)};
    return true;
}

/* How many choices from `first` on are neighbouring columns of a text input, and so pass through as one. */
static size_t stretch_length(const Planner *planner, Selection selection, size_t first)
{
    size_t end = first;
    while (planner->reader->cells && end < selection.count && !column_is_computed(planner, &selection.items[end]) &&
           selection.items[end].field == selection.items[first].field + (end - first))
        end++;
    return end - first;
}

static TextOutput plan_text_columns(Planner *planner, Selection selection)
{
    TextStyle style = text_style(planner);
    set_cell_dialects(planner, style.dialect);
    OutputColumn *columns = ARENA_NEW(planner->arena, OutputColumn, selection.count);
    size_t count = 0;
    for (size_t i = 0; i < selection.count;) {
        size_t length = looks_into_cells(planner->request) ? 0 : stretch_length(planner, selection, i);
        if (!length) {
            columns[count] = plan_value_column(planner, &selection.items[i++]);
            columns[count++].is_verbatim &= !takes_bare_values(planner->request);
            continue;
        }
        uint32_t offset = planner->reader->cells->pass_through(planner->reader, selection.items[i].field, length);
        columns[count++] = (OutputColumn){
            .type = TYPE_STRING, .value = {TABLE_RECORDS, offset}, .presence = {TABLE_NONE, 0}, .is_verbatim = true};
        i += length;
    }
    return (TextOutput){style, columns, count};
}

static bool has_header(const Request *request)
{
    return !request->input.csv.no_header && !request->output.no_header;
}

static bool plan_csv(Planner *planner, Selection selection, TextOutput output, Plan *plan, Error *err)
{
    size_t count = has_header(planner->request) ? selection.count : 0;
    STRING *headings = ARENA_NEW(planner->arena, STRING, count);
    for (size_t i = 0; i < count; i++) {
        if (!write_heading(planner, &output.style.dialect, selection.items[i], &headings[i], err))
            return false;
        if (output.style.guards_formulas) {
            char *cell = ARENA_NEW(planner->arena, char, 2 * headings[i].length + GUARD_BYTES);
            headings[i] =
                (STRING){(const U8 *)cell, (size_t)(put_guarded(&output.style, headings[i], true, cell) - cell)};
        }
    }
    plan->job.writer = csv_writer_new(planner->arena, output, headings, count);
    return true;
}

static bool check_keys(Planner *planner, Selection selection, Error *err)
{
    NameUse *uses = ARENA_NEW(planner->arena, NameUse, selection.count);
    for (size_t i = 0; i < selection.count; i++)
        uses[i] = (NameUse){selection.items[i].name, i};
    const NameUse *repeat = first_repeated_name(uses, selection.count);
    return !repeat ||
           fail(err, ERROR_USAGE,
                "two output columns are named %s, and readers of JSON would keep only one; leave them out with "
                "--select, or see --skip and --no-header",
                quoted(repeat->name).text);
}

static bool plan_json(Planner *planner, Selection selection, TextOutput output, Plan *plan, Error *err)
{
    bool has_text = false;
    for (size_t i = 0; i < output.count; i++)
        has_text |= type_is_text(output.columns[i].type);
    if (has_text) /* to place text that is not UTF-8 */
        plan_run_ends(planner, &plan->job);
    if (!check_keys(planner, selection, err))
        return false;
    if (json_writer_new(planner->arena, output, &plan->job.writer, err))
        return true;
    error_prepend(err, "the name ");
    if (planner->reader->cells)
        error_prepend(err, "%s: ", planner->reader->cells->form(planner->reader).file_name);
    return false;
}

static bool plan_table(Planner *planner, TextOutput output, Plan *plan, Error *err)
{
    bool may_stall = false;
    for (size_t input = 0; input < reader_input_count(planner->reader); input++)
        may_stall |= !source_total(&reader_input(planner->reader, input)->source);
    return table_writer_new(planner->arena, output, has_header(planner->request), may_stall, &plan->job.writer, err);
}

/* A schema's format says how to read a file, so one that cannot be read has none. */
static bool describe_output(Planner *planner, Selection selection, TextOutput output, Layout *layout, Error *err)
{
    *layout = plan_typed_layout(planner, selection);
    if (writes_csv(planner->request))
        layout->format = output.style.dialect.separator == '\t' ? FORMAT_TSV : FORMAT_CSV;
    for (size_t i = 0; planner->request->output.format == FORMAT_JSONL && i < selection.count; i++)
        if (planner->fields.traits[selection.items[i].field].is_untyped)
            layout->leaves[i] = (Leaf){.name = selection.items[i].name, .type = TYPE_STRING};
    return planner_ok(planner) && plan_arrange_as_c(layout, err);
}

bool plan_text_output(Planner *planner, Selection selection, Plan *plan, Error *err)
{
    const Request *request = planner->request;
    TextOutput output = plan_text_columns(planner, selection);
    return (request->output.format == FORMAT_JSONL   ? plan_json(planner, selection, output, plan, err)
            : request->output.format == FORMAT_TABLE ? plan_table(planner, output, plan, err)
                                                     : plan_csv(planner, selection, output, plan, err)) &&
           (!request->output.schema_path || describe_output(planner, selection, output, &plan->output, err));
}
