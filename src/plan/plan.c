#include "format/binary_reader.h"
#include "plan/compare.h"
#include "plan/output.h"

static void want(Arena *arena, NameList *wanted, const char *name)
{
    *ARENA_PUSH(arena, wanted->names, wanted->count) = name;
}

/* The names in the command that must be columns of the input. */
static NameList named_columns(Arena *arena, const Request *request, const Comparison *comparison)
{
    NameList wanted = {0};
    for (size_t i = 0; i < request->keys.count; i++)
        want(arena, &wanted, request->keys.names[i]);
    for (size_t i = 0; i < request->fields.count; i++)
        want(arena, &wanted, request->fields.names[i]);
    for (size_t i = 0; request->primitive == PRIMITIVE_NONE && i < request->select.count; i++)
        if (!request->row_number || strcmp(request->select.names[i], "row") != 0)
            want(arena, &wanted, request->select.names[i]);
    if (request->primitive == PRIMITIVE_COMPARE) {
        want(arena, &wanted, comparison->left.text);
        if (comparison->right.kind == SIDE_FIELD)
            want(arena, &wanted, comparison->right.text);
    }
    return wanted;
}

static bool open_reader(Arena *arena, const Request *request, NameList wanted, Reader **reader, Error *err)
{
    Source source;
    if (!source_open(&source, request->paths.names, request->paths.count, err))
        return false;
    if (request->from == FORMAT_BINARY)
        return binary_reader_open(arena, source, request->limits, request->schema, reader, err);
    CsvOptions options = request->csv;
    options.wanted = wanted;
    if (request->from == FORMAT_TSV && options.separator == CSV_NONE)
        options.separator = '\t';
    return csv_reader_open(arena, source, request->limits, &options, request->schema, reader, err);
}

static bool plan_primitive(Planner *planner, const Comparison *comparison, Error *err)
{
    switch (planner->request->primitive) {
    case PRIMITIVE_DIFF:
        return plan_diff(planner, err);
    case PRIMITIVE_FLAGS:
        return plan_flags(planner, err);
    case PRIMITIVE_COMPARE:
        return plan_compare(planner, comparison, err);
    case PRIMITIVE_NONE:
        break;
    }
    return true;
}

bool plan_open(Arena *arena, const Request *request, Plan *plan, Error *err)
{
    Job *job = &plan->job;
    *plan = (Plan){.job = {.program = program_new(arena), .keep = KEEP_ALL}};
    Comparison comparison = {0};
    if ((request->primitive == PRIMITIVE_COMPARE && !comparison_parse(arena, request->expression, &comparison, err)) ||
        !open_reader(arena, request, named_columns(arena, request, &comparison), &job->reader, err))
        return false;
    const Layout *fields = &job->reader->fields;
    if (!fields->leaf_count)
        return true; /* empty text has no columns to check the request against, and gives nothing */
    Planner planner = {.arena = arena,
                       .request = request,
                       .reader = job->reader,
                       .fields = fields->leaves,
                       .index = field_index_make(arena, fields->leaves, fields->leaf_count),
                       .seen = ARENA_NEW(arena, uint8_t, fields->leaf_count),
                       .program = job->program,
                       .keep = VALUE_TRUE};
    Choices choices = {0};
    if (!plan_primitive(&planner, &comparison, err) || !plan_columns(&planner, &choices, err) ||
        (choices.count && !request->count && !plan_writer(&planner, choices, plan, err)))
        return false;
    if (planner.keep != VALUE_TRUE)
        job->keep = (int)program_output(job->program, planner.keep);
    job->messages = planner.messages;
    program_finish(job->program, job->reader->stride);
    return plan_given_record(&planner, SEEN_BEFORE, &job->before, err) &&
           plan_given_record(&planner, SEEN_AFTER, &job->after, err);
}

void plan_close(Plan *plan)
{
    if (plan->job.reader)
        plan->job.reader->close(plan->job.reader);
}
