#include "plan/planner.h"

#include "base/clock.h"

enum {
    MAX_STEPS = 100000,
    MAX_CHAINED_STEPS = 10000, /* the CPU's evaluator recurses along a chain */
    MAX_LEAVES_NAMED = 8 * MAX_LEAVES,
};

Planner planner_make(Arena *arena, const Request *request, const ParsedExpressions *parsed, const Job *job, Error *err)
{
    Planner planner = {.arena = arena,
                       .request = request,
                       .command = request->command.kind,
                       .parsed = parsed,
                       .reader = job->reader,
                       .program = job->program,
                       .err = err,
                       .lets = ARENA_NEW(arena, Let, parsed->lets.count),
                       .results.row_field = NO_FIELD,
                       .is_counted = VALUE_TRUE,
                       .keep = VALUE_TRUE};
    planner.program->zone = request->input.zone;
    plan_input_fields(&planner);
    return planner;
}

bool planner_count_leaves(Planner *planner, size_t named)
{
    if ((planner->size.leaves_named += named) > MAX_LEAVES_NAMED && planner_ok(planner))
        error_set(planner->err, ERROR_USAGE,
                  "the command is too large: it names more than %d fields, counting each element of an array each time",
                  MAX_LEAVES_NAMED);
    return planner_ok(planner);
}

bool planner_is_within_limits(const Planner *planner, const BuildContext *context)
{
    const Program *program = planner->program;
    if (planner->size.depth > 2 * (size_t)MAX_NESTING)
        term_refuse(context, "the command is too large: with the lets that it uses, this nests more than %d deep",
                    2 * MAX_NESTING);
    if (program->count > MAX_STEPS)
        term_refuse(context, "the command is too large: it takes more than %d steps", MAX_STEPS);
    if (program->depth > MAX_CHAINED_STEPS)
        term_refuse(context, "the command is too large: more than %d of its steps wait on one another",
                    MAX_CHAINED_STEPS);
    return planner_ok(planner);
}

ColumnSample *planner_sample(Planner *planner, const bool *awaited, Error *problem)
{
    ColumnSample *samples = reader_sample(planner->arena, planner->reader, awaited, problem);
    if (problem->kind == ERROR_SYSTEM && planner_ok(planner))
        *planner->err = *problem;
    return samples;
}

ColumnSample *planner_sample_briefly(Planner *planner, const bool *awaited)
{
    Reader *reader = planner->reader;
    for (size_t i = 0; i < reader_input_count(reader); i++)
        reader_input(reader, i)->sample_deadline = clock_seconds() + 1;
    ColumnSample *samples = planner_sample(planner, awaited, &(Error){0});
    for (size_t i = 0; i < reader_input_count(reader); i++)
        reader_input(reader, i)->sample_deadline = 0;
    return samples;
}

BuildContext planner_context(Planner *planner, FieldList fields)
{
    const char **columns = ARENA_NEW(planner->arena, const char *, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        columns[i] = planner->fields.leaves[fields.items[i]].name;
    return (BuildContext){planner->program, planner->err, NULL, columns, .column_count = fields.count};
}

void planner_check(Planner *planner, Term term, Value guard)
{
    planner->checks = checks_union(planner->program, planner->checks, term.checks, guard);
}

bool planner_apply_checks(Planner *planner)
{
    checks_apply(planner->program, planner->checks, planner->program);
    return planner_is_within_limits(planner, &(BuildContext){.program = planner->program, .err = planner->err});
}
