#include "plan/plan.h"

#include "engine/group_finder.h"
#include "formats/input.h"
#include "number/time_format.h"
#include "plan/binder/conditions.h"
#include "plan/output/output.h"
#include "plan/part.h"

/* Applies --where. A scan also computes the record of --before, and a condition must not fail on that record. */
static bool plan_where(Planner *planner)
{
    if (planner->command->before_starts_folds && (planner->parsed->where.count || planner->parsed->lets.count))
        planner->keep = planner->is_counted;
    plan_conditions(planner, planner->parsed->where, &planner->keep);
    return planner_ok(planner);
}

/* Applies --assert to the input's records: not to that of --before, nor to those of other parts. It may use the
 * command's results. */
static bool plan_own_assertions(Planner *planner)
{
    return !planner->parsed->asserts.count ||
           plan_assertions(planner, planner_and(planner, planner->is_counted, plan_is_own_row(planner)));
}

/* In `runs`, --assert speaks of records, even of those that --while leaves out. It is planned after the boundaries, at
 * which its aggregates restart, but is checked first. */
static bool plan_assertions_of_runs(Planner *planner)
{
    if (!planner->parsed->asserts.count)
        return true;
    const Names of_runs = planner->names;
    const Checks others = planner->checks;
    planner->names = *of_runs.of_records;
    planner->checks = NO_CHECKS;
    bool is_planned = plan_assertions(planner, plan_is_own_row(planner));
    planner->checks = checks_union(planner->program, planner->checks, others, VALUE_TRUE);
    *of_runs.of_records = planner->names;
    planner->names = of_runs;
    return is_planned;
}

/* Accepts an output with no columns, unless its format cannot be an empty file. */
static bool allow_no_columns(const Request *request, Error *err)
{
    const char *error = request->output.format->no_columns_error;
    return !error || request->output.count || fail(err, ERROR_DATA, "%s", error);
}

static bool plan_output(Planner *planner, Plan *plan)
{
    Selection selection = {0};
    if (planner->request->settings.counts_restarts) {
        planner->keep = planner->program->restart;
        return true;
    }
    return plan_result_names(planner) && plan_lets_of_results(planner) &&
           (planner->command->writes_runs || plan_own_assertions(planner)) && plan_where(planner) &&
           plan_columns(planner, &selection) &&
           (selection.count ? planner->request->output.count || plan_writer(planner, selection, &plan->job)
                            : allow_no_columns(planner->request, planner->err));
}

/* Refuses a --time-format such as %Y%m%d if no column is declared a timestamp. Untyped cells that look like numbers are
 * read as numbers, so the format would never apply. */
static bool check_time_format(Arena *arena, const Request *request, const Layout *fields, Error *err)
{
    const TimeFormat *format;
    if (!request->input.text.time_format)
        return true;
    for (const Leaf *leaf = fields->leaves; leaf < fields->leaves + fields->leaf_count; leaf++)
        if (leaf->unit)
            return true;
    return time_format_make(arena, request->input.text.time_format, &format, err) &&
           (!format->number_length ||
            fail(err, ERROR_USAGE,
                 "--time-format %s: such times look like numbers, so name their columns: -t 'NAME:timestamp(s)'",
                 quoted(format->text).text));
}

/* The samplers see the input's own records, so they go to the first round, with the halo that they need. */
static void move_samplers(Job *from, Job *to)
{
    to->sampler = from->sampler;
    to->program->reach_before = from->program->reach_before;
    to->program->reach_after = from->program->reach_after;
    from->sampler = NULL;
    from->program->reach_before = from->program->reach_after = 0;
}

/* Cuts the complete program into rounds, and each round into passes. Gives each its edge records and its grouping. */
static bool plan_rounds(Planner *planner, Job *job)
{
    const CommandRequest *command = &planner->request->command;
    Handovers handovers;
    if (command->by.count)
        job->program->reach_after = 0; /* a sampler may have asked for it, but groups have no halo */
    if (!rounds_make(job->program, job->reader->stride, command->by.count, &handovers, planner->err))
        return false;
    job->earlier = ARENA_NEW(planner->arena, Job, handovers.count);
    job->earlier_count = handovers.count;
    for (size_t i = 0; i <= handovers.count; i++) {
        Job *round = job_round(job, i);
        if (round != job)
            *round = (Job){.program = handovers.items[i].program,
                           .keep = NO_OUTPUT,
                           .run_ends = NO_OUTPUT,
                           .handover = &handovers.items[i]};
        if (round != job && !i)
            move_samplers(job, round);
        bool starts_from_before = round == job && planner->command->before_starts_folds && command->before;
        round->passes = passes_make(round->program, job_stride(job, i), !starts_from_before);
    }
    return plan_edge_record(planner, SIDE_BEFORE, job) && plan_edge_record(planner, SIDE_AFTER, job) &&
           plan_grouping(planner, job);
}

static bool plan_repeated_hours(Planner *planner, Job *job)
{
    const Request *request = planner->request;
    RepeatedHours *hours = job->reader->repeated_hours =
        repeated_hours_make(planner->arena, job->reader, job->part_range.first_read);
    if (!hours)
        return true;
    hours->first_counted = job->part_range.first_own;
    hours->end_counted = request->input.limits.limit;
    return !planner->group_keys.program ||
           group_finder_open(hours, planner->group_keys.program, request->settings.isa, planner->err);
}

bool plan_open(Arena *arena, const Request *request, Plan *plan, Error *err)
{
    Job *job = &plan->job;
    *plan = (Plan){.job = {.program = program_new(arena), .keep = NO_OUTPUT, .run_ends = NO_OUTPUT}};
    ParsedExpressions parsed;
    if (!parse_expressions(arena, request, &parsed, err) ||
        !input_open(arena, &request->input, input_column_names(arena, request, &parsed),
                    (KeyNames){request->command.by, request->command.keys, parsed.let_names}, &job->reader, err))
        return false;
    if (!job->reader->fields.leaf_count)
        return allow_no_columns(request, err); /* empty text has no columns to check the request against */
    if (!check_time_format(arena, request, &job->reader->fields, err))
        return false;
    Planner planner = planner_make(arena, request, &parsed, job, err);
    if (!plan_edge_values(&planner, SIDE_BEFORE) || !plan_edge_values(&planner, SIDE_AFTER) || !plan_lets(&planner) ||
        !plan_group_keys(&planner) || (planner.command->plan && !planner.command->plan(&planner)) ||
        (planner.command->writes_runs && !plan_assertions_of_runs(&planner)) || !plan_output(&planner, plan) ||
        !planner_apply_checks(&planner))
        return false;
    job->part_range = request->settings.part_range;
    plan_part_range(&planner, job);
    if (planner.keep != VALUE_TRUE)
        job->keep = (int)program_output(job->program, planner.keep);
    if (!plan_notes(&planner, job) || !plan_record_trials(&planner, job))
        return false;
    plan->notes = planner.notes;
    return plan_rounds(&planner, job) && plan_repeated_hours(&planner, job);
}

void plan_close(Plan *plan)
{
    if (!plan->job.reader)
        return;
    repeated_hours_free(plan->job.reader->repeated_hours);
    plan->job.reader->close(plan->job.reader);
}
