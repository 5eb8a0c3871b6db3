/* `runs`: one row for each run. */
#include "commands/operands.h"
#include "commands/table.h"
#include "expression/aggregate.h"
#include "plan/binder/conditions.h"

typedef enum { SUM, MIN, MAX, MEAN, COUNT, FIRST, LAST } Aggregate;

const Keyword run_aggregates[] = {{"sum", SUM},     {"min", MIN},     {"max", MAX},   {"mean", MEAN},
                                  {"count", COUNT}, {"first", FIRST}, {"last", LAST}, {0}};

enum { ROW, LENGTH };

static const char *const result_names[] = {[ROW] = "row", [LENGTH] = "length", NULL};

static Term load(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    const Keyword *keyword = self->context;
    Aggregate aggregate = (Aggregate)keyword->meaning;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    if (aggregate < FIRST)
        use = aggregate == SUM ? USE_NUMBER : aggregate == COUNT ? USE_PRESENCE : USE_NUMBER_OR_TIME;
    Term term = planner_load(planner, fields, use);
    if (aggregate < COUNT && term_type(&context, term) == TYPE_STRING)
        return term_refuse(&context, "it is text, and %s needs numbers; see first, last and count", keyword->name);
    if (aggregate == SUM)
        term = term_quantity(&context, term);
    else if (aggregate == MEAN && term.unit == UNIT_D)
        term = term_in_unit(&context, term, UNIT_S);
    planner_check(planner, term, planner->is_counted);
    if (aggregate >= FIRST)
        return aggregate_pick(&context, aggregate == FIRST ? FOLD_FIRST : FOLD_LAST, term, VALUE_TRUE);
    if (aggregate == COUNT)
        return term_of(aggregate_count(&context, plan_has_value(planner, &context, fields)));
    if (aggregate == MIN || aggregate == MAX)
        return aggregate_extreme(&context, aggregate == MIN ? FOLD_MIN : FOLD_MAX, term);
    return aggregate == MEAN ? aggregate_mean(&context, term) : aggregate_total(&context, FOLD_SUM, term);
}

static Definition definition_of(const Keyword *aggregate, FieldList fields)
{
    bool picks = aggregate->meaning >= FIRST;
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
    for (const Keyword *aggregate = run_aggregates; aggregate->name; aggregate++) {
        FieldList indexes = {0}, sources = {0};
        for (size_t i = 0; i < fields.count; i++) {
            if (parsed->aggregates[families.items[i]] == aggregate->meaning) {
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
    plan_conditions(planner, parsed->whiles, &planner->is_counted);
    if (!plan_boundaries(planner, !parsed->whiles.count && !parsed->aggregated.count))
        return false;
    Value holds = planner->is_counted, held = holds;
    program_shift(program, (Value *[]){&held}, 1, -1);
    planner->boundaries.starts_run =
        planner_or(planner, planner->boundaries.starts_run, program_binary(program, OP_DIFFERS, holds, held));
    program->restart = planner->request->command.before
                           ? planner_or(planner, plan_is_first_row(planner), planner->boundaries.starts_run)
                           : plan_other_run(planner, -1);
    planner->keep = holds <= VALUE_TRUE ? holds : program_fold(program, FOLD_FIRST, holds, VALUE_TRUE);

    planner_add_results(planner, definition_of(keyword_find(run_aggregates, "first"), planner->boundaries.keys), NULL,
                        NULL);
    planner->results.key_count = planner->results.count;
    Value start = program_fold(program, FOLD_FIRST, program_row(program), VALUE_TRUE);
    planner_add_result(planner, result_names[ROW], start);
    planner_add_result(planner, result_names[LENGTH], program_fold(program, FOLD_LENGTH, VALUE_TRUE, VALUE_TRUE));
    if (!add_aggregates(planner))
        return false;
    names_switch_to_runs(&planner->names, start);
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
              .aggregates = run_aggregates},
    .plan = plan_runs,
    .result_names = result_names,
    .writes_runs = true,
};
