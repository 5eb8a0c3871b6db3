/* Gives the chosen columns their form in text or binary. */
#include "plan/output.h"

#include "format/binary_writer.h"
#include "format/text_writer.h"

/* Gives the leaves their places in `schema`, if it has exactly these. */
static bool adopt_schema(Planner *planner, const Layout *schema, Layout *layout)
{
    if (!schema || schema->leaf_count != layout->leaf_count)
        return false;
    FieldIndex index = field_index_make(planner->arena, schema->leaves, schema->leaf_count);
    Leaf *placed = ARENA_NEW(planner->arena, Leaf, layout->leaf_count);
    bool *taken = ARENA_NEW(planner->arena, bool, layout->leaf_count);
    for (size_t i = 0, found; i < layout->leaf_count; i++) {
        const Leaf *leaf = &layout->leaves[i];
        if (field_find_leaf(&index, leaf->name, &found) != FIELD_FOUND || taken[found] ||
            schema->leaves[found].type != leaf->type || schema->leaves[found].size != leaf->size ||
            (schema->leaves[found].unit != leaf->unit && !planner->request->replace))
            return false;
        taken[found] = true;
        placed[i] = schema->leaves[found];
    }
    layout->leaves = placed;
    layout->stride = schema->stride;
    return true;
}

static bool arrange_as_c(Layout *layout, Error *err)
{
    return layout_arrange_as_c(layout) ||
           fail(err, ERROR_USAGE, "an output record would be larger than %d MiB", MAX_RECORD_BYTES >> 20);
}

static bool plan_binary(Planner *planner, Choices choices, Plan *plan, Error *err)
{
    const Request *request = planner->request;
    bool patches = request_replaces_bytes(request) && !request->only && !request->select.count && !request->row_number;
    Layout layout = patches ? *request->schema : plan_typed_layout(planner, choices);
    bool has_schema = patches || adopt_schema(planner, request->schema, &layout);
    if (!has_schema && !arrange_as_c(&layout, err))
        return false;
    plan->output = has_schema ? *request->schema : layout;
    plan->output.header_bytes = patches ? layout.header_bytes : 0;
    plan->output.format = FORMAT_BINARY;
    if (patches) {
        plan->output.leaves = ARENA_NEW(planner->arena, Leaf, choices.count);
        for (size_t i = 0; i < choices.count; i++) {
            plan->output.leaves[i] = layout.leaves[i];
            plan->output.leaves[i].name = choices.items[i].name; /* --as may have changed it */
        }
    }
    BinaryField *fields = ARENA_NEW(planner->arena, BinaryField, choices.count);
    size_t count = 0;
    for (size_t i = 0; i < choices.count; i++) {
        if (layout.leaves[i].type == TYPE_STRING)
            return fail(
                err, ERROR_USAGE,
                "column %s comes from text or times, which need a type in binary output: declare the input's column "
                "char[N] or timestamp(UNIT) with -t, or leave it out with --select",
                quoted(layout.leaves[i].name).text);
        if (!patches || choice_is_computed(planner, &choices.items[i]))
            fields[count++] = (BinaryField){plan_value_column(planner, &choices.items[i]), layout.leaves[i]};
    }
    for (size_t i = 0; planner->run_start && !planner->group_keys && i < count; i++)
        if (fields[i].column.type == TYPE_NUMBER || fields[i].column.presence.table != TABLE_NONE)
            plan->job.run_ends = (int)program_output(
                planner->program, program_fold(planner->program, FOLD_LAST, program_row(planner->program), VALUE_TRUE));
    return binary_writer_new(planner->arena, fields, count, layout.stride, request->fill,
                             patches ? (BinaryReader *)planner->reader : NULL, &plan->job.writer, err);
}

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

static bool plan_text(Planner *planner, Choices choices, Plan *plan, Error *err)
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
    return arrange_as_c(&plan->output, err);
}

bool plan_writer(Planner *planner, Choices choices, Plan *plan)
{
    return plan_values(planner, choices) &&
           (planner->request->to == FORMAT_BINARY ? plan_binary : plan_text)(planner, choices, plan, planner->err);
}
