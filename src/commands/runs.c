/* `runs`: one row for each run. */
#include "commands/operands.h"
#include "commands/operator/operator.h"
#include "commands/table.h"
#include "expression/functions.h"

enum { ROW, LENGTH };

static const char *const result_names[] = {[ROW] = "row", [LENGTH] = "length", NULL};

static Term load(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    const Aggregate *aggregate = self->context;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    AggregateOperands operands = plan_aggregate_operands(planner, &context, aggregate, fields, use);
    planner_check(planner, operands.x, planner->is_counted);
    return aggregate->build(&context, &operands);
}

static Definition definition_of(const Aggregate *aggregate, FieldList fields)
{
    bool picks = aggregate->takes == TAKES_ANYTHING;
    return (Definition){.load = load,
                        .is_untyped = picks ? planner_source_is_untyped : NULL,
                        .sources = fields,
                        .keeps_cell = picks,
                        .context = aggregate};
}

/* Adds the results of --agg. The fields of one function are defined together, so that those of one kind can be one
 * array. Then the results are put back in the order that they were asked for. */
static bool add_aggregates(Planner *planner)
{
    const ParsedExpressions *parsed = planner->parsed;
    FieldList fields = {0}, families = {0};
    if (!planner_find(planner, parsed->aggregated, &fields, &families))
        return false;
    size_t first = planner->results.count;
    Result *in_order = ARENA_NEW(planner->arena, Result, fields.count);
    for (const Aggregate *aggregate = aggregates; aggregate->name; aggregate++) {
        FieldList indexes = {0}, sources = {0};
        for (size_t i = 0; i < fields.count; i++) {
            if (parsed->aggregates[families.items[i]] == AGGREGATE_MEANING + (aggregate - aggregates)) {
                *ARENA_PUSH(planner->arena, indexes.items, indexes.count) = i;
                *ARENA_PUSH(planner->arena, sources.items, sources.count) = fields.items[i];
            }
        }
        const size_t start = planner->results.count;
        planner_add_results(planner, definition_of(aggregate, sources),
                            arena_printf(planner->arena, "_%s", aggregate->name), NULL);
        for (size_t i = 0; i < indexes.count; i++)
            in_order[indexes.items[i]] =
                (Result){planner->results.items[start + i].field, first + families.items[indexes.items[i]], false};
    }
    for (size_t i = 0; i < fields.count; i++)
        planner->results.items[first + i] = in_order[i];
    return planner_ok(planner);
}

static bool plan_runs(Planner *planner)
{
    Program *program = planner->program;
    const ParsedExpressions *parsed = planner->parsed;
    program->folding = FOLDING_BY_RUN;
    const CommandRequest *request = &planner->request->command;
    if (!has_user_operator(planner) && (request->fields.count || request->wrap))
        return fail(planner->err, ERROR_USAGE, "in runs, %s goes with --op; see also -k and --agg",
                    request->wrap ? "--wrap" : "-f");
    bool has_aggregates = parsed->aggregated.count || has_user_operator(planner);
    for (size_t i = 0; i < parsed->lets.count; i++)
        has_aggregates |= expression_covers_runs(parsed->lets.items[i]);
    if (!plan_boundaries(planner, !parsed->whiles.count && !has_aggregates))
        return false;
    program->restart = plan_restart(planner);
    Value holds = planner->is_counted;
    planner->keep = holds <= VALUE_TRUE ? holds : program_fold(program, FOLD_FIRST, holds, VALUE_TRUE);

    planner_add_results(planner, definition_of(aggregate_find("first"), planner->boundaries.keys), NULL, NULL);
    planner->results.key_count = planner->results.count;
    Value start = program_fold(program, FOLD_FIRST, program_row(program), VALUE_TRUE);
    planner_add_result(planner, result_names[ROW], start);
    planner_add_result(planner, result_names[LENGTH], program_fold(program, FOLD_LENGTH, VALUE_TRUE, VALUE_TRUE));
    if (!add_aggregates(planner) ||
        (has_user_operator(planner) && !plan_operator_folds(planner, runs_command.result_suffix)))
        return false;
    names_switch_to_runs(planner->arena, &planner->names, start);
    return true;
}

const Command runs_command = {
    .usage = {.name = "runs",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Write one row for each run, with aggregates",
              .examples = "seam runs -k station --agg min:temp,mean:temp,last:time samples/readings.csv\n"
                          "seam runs --while 'temp > 11' --where 'length >= 2' samples/readings.csv\n"
                          "seam runs -s samples/probe.json -k tag --agg sum:pos samples/probe.bin\n",
              .options = OPTIONS_RUNS | OPTIONS_RECORDS,
              .takes_agg = true},
    .plan = plan_runs,
    .result_names = result_names,
    .result_suffix = "_op",
    .writes_runs = true,
};
