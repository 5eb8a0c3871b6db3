#include "format/binary_reader.h"
#include "format/zip_reader.h"
#include "plan/output.h"

static bool open_reader(Arena *arena, const Request *request, Source source, NameList wanted, Reader **reader,
                        Error *err)
{
    if (format_is_binary(request->from))
        return binary_reader_open(arena, source, request->limits,
                                  (BinaryOptions){request->from, request->schema, request->is_from_guessed}, reader,
                                  err);
    CsvOptions options = request->csv;
    options.wanted = wanted;
    if (request->from == FORMAT_TSV && options.separator == CSV_NONE)
        options.separator = '\t';
    return csv_reader_open(arena, source, request->limits, &options, request->schema, reader, err);
}

/* Those of `names` that start with `strand` and a dot, without that. */
static NameList names_within(Arena *arena, NameList names, const char *strand)
{
    NameList within = {0};
    size_t length = strlen(strand);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.names[i], strand, length) == 0 && names.names[i][length] == '.')
            *ARENA_PUSH(arena, within.names, within.count) = names.names[i] + length + 1;
    return within;
}

static bool open_zipped(Arena *arena, const Request *request, NameList wanted, Reader **reader, Error *err)
{
    NameList names = request->zip_names;
    Source *sources = ARENA_NEW(arena, Source, names.count);
    Reader **strands = ARENA_NEW(arena, Reader *, names.count);
    size_t opened = 0;
    while (opened < names.count && source_open(&sources[opened], request->zipped[opened].paths.names, 1, err))
        opened++;
    for (size_t i = 0; i < opened && !err->kind && source_open_early(&sources[i], err);)
        i++;
    for (size_t i = 0; i < opened && !err->kind; i++)
        open_reader(arena, &request->zipped[i], sources[i], names_within(arena, wanted, names.names[i]), &strands[i],
                    err);
    if (!err->kind)
        return zip_reader_open(arena, strands, names.names, names.count, request->limits, reader, err);
    for (size_t i = 0; i < opened; i++) {
        if (strands[i])
            strands[i]->close(strands[i]);
        else
            source_close(&sources[i]);
    }
    return false;
}

bool plan_open_input(Arena *arena, const Request *request, NameList wanted, Reader **reader, Error *err)
{
    Source source;
    if (request->zip_names.count)
        return open_zipped(arena, request, wanted, reader, err);
    return source_open(&source, request->paths.names, request->paths.count, err) &&
           open_reader(arena, request, source, wanted, reader, err);
}

static bool plan_primitive(Planner *planner)
{
    static bool (*const planners[])(Planner *) = {
        [PRIMITIVE_DIFF] = plan_diff, [PRIMITIVE_FLAGS] = plan_flags, [PRIMITIVE_COMPARE] = plan_compare,
        [PRIMITIVE_RUNS] = plan_runs, [PRIMITIVE_SCAN] = plan_scan,   [PRIMITIVE_EVAL] = plan_eval};
    return !planner->request->primitive || planners[planner->request->primitive](planner);
}

/* The record of --before, which a scan computes, is no row that --where could fail on. */
static bool plan_where(Planner *planner)
{
    if (planner->request->primitive == PRIMITIVE_SCAN &&
        (planner->formulas->where.count || planner->formulas->lets.count))
        planner->keep = planner->is_counted;
    plan_conditions(planner, planner->formulas->where, &planner->keep);
    return planner_is_sound(planner);
}

static Term load_source(Planner *planner, const Definition *self, FieldList places, FieldUse use)
{
    return planner_load(planner, planner_sources(planner, self, places), use);
}

/* A writer takes the input's bytes as they are, so times that may be NaT go to it through the program. */
static void compute_missing_times(Planner *planner, Choices choices)
{
    FieldList sources = {0};
    for (size_t i = 0; i < choices.count; i++)
        if (planner->fields[choices.items[i].field].has_nat)
            *ARENA_PUSH(planner->arena, sources.items, sources.count) = choices.items[i].field;
    if (!sources.count)
        return;
    FieldList copies = planner_define(planner, (Definition){.load = load_source, .sources = sources}, &sources, 1);
    for (size_t i = 0; i < choices.count; i++)
        if (planner->fields[choices.items[i].field].has_nat)
            choices.items[i].field = *copies.items++;
}

static bool plan_writer(Planner *planner, Choices choices, Plan *plan)
{
    if (planner->request->to != FORMAT_NPY && !request_replaces_bytes(planner->request))
        compute_missing_times(planner, choices);
    return plan_values(planner, choices) &&
           (format_is_binary(planner->request->to) ? plan_binary_output : plan_text_output)(planner, choices, plan,
                                                                                            planner->err);
}

/* Other formats are then empty, but NumPy cannot load an empty file. */
static bool allow_no_columns(const Request *request, Error *err)
{
    return request->to != FORMAT_NPY || request->count ||
           fail(err, ERROR_DATA, "NPY output needs a dtype, but the input shows no columns to write");
}

static bool plan_output(Planner *planner, Plan *plan)
{
    Choices choices = {0};
    if (planner->request->counts_restarts) {
        planner->keep = planner->program->restart;
        return true;
    }
    return plan_result_names(planner) && plan_lets_of_results(planner) && plan_where(planner) &&
           plan_columns(planner, &choices) &&
           (choices.count ? planner->request->count || plan_writer(planner, choices, plan)
                          : allow_no_columns(planner->request, planner->err));
}

bool plan_open(Arena *arena, const Request *request, Plan *plan, Error *err)
{
    Job *job = &plan->job;
    *plan =
        (Plan){.job = {.program = program_new(arena), .keep = NO_OUTPUT, .run_ends = NO_OUTPUT, .tallied = NO_OUTPUT}};
    Formulas formulas;
    if (!formulas_parse(arena, request, &formulas, err) ||
        !plan_open_input(arena, request, formulas_input_names(arena, request, &formulas), &job->reader, err))
        return false;
    if (!job->reader->fields.leaf_count)
        return allow_no_columns(request, err); /* empty text has no columns to check the request against */
    Planner planner = planner_make(arena, request, &formulas, job, err);
    if (!plan_read_given(&planner, GIVEN_BEFORE) || !plan_read_given(&planner, GIVEN_AFTER) || !plan_lets(&planner) ||
        !plan_group_keys(&planner) || !plan_primitive(&planner) || !plan_output(&planner, plan))
        return false;
    job->portion = request->portion;
    plan_portion(&planner, job);
    if (planner.keep != VALUE_TRUE)
        job->keep = (int)program_output(job->program, planner.keep);
    if (planner.tallied)
        job->tallied = (int)program_output(job->program, planner.tallied);
    program_finish(job->program, job->reader->stride);
    return plan_given_record(&planner, GIVEN_BEFORE, job) && plan_given_record(&planner, GIVEN_AFTER, job) &&
           plan_grouping(&planner, job);
}

void plan_close(Plan *plan)
{
    if (plan->job.reader)
        plan->job.reader->close(plan->job.reader);
}
