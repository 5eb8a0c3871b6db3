/* `runs`: one row for each run. */
#include "expression/aggregate.h"
#include "plan/planner.h"

/* In the order of AGGREGATES. */
typedef enum { SUM, MIN, MAX, MEAN, COUNT, FIRST, LAST, AGGREGATE_COUNT } Aggregate;

static const char *const suffixes[AGGREGATE_COUNT] = {"_sum", "_min", "_max", "_mean", "_count", "_first", "_last"};

static Term load(Planner *planner, const Definition *self, FieldList places, FieldUse use)
{
    Aggregate aggregate = (Aggregate)self->variant;
    FieldList fields = planner_sources(planner, self, places);
    Site site = planner_site(planner, fields);
    if (aggregate < FIRST)
        use = aggregate == SUM ? USE_NUMBER : aggregate == COUNT ? USE_PRESENCE : USE_NUMBER_OR_TIME;
    Term term = planner_load(planner, fields, use);
    if (aggregate < COUNT && term_type(&site, term) == TYPE_STRING)
        return term_refuse(&site, "it is text, and %s needs numbers; see first, last and count",
                           suffixes[aggregate] + 1);
    if (aggregate == SUM)
        term = term_quantity(&site, term);
    else if (aggregate == MEAN && term.unit == UNIT_D)
        term = term_in_unit(&site, term, UNIT_S);
    planner_check(planner, term, planner->is_counted);
    if (aggregate >= FIRST)
        return aggregate_pick(&site, aggregate == FIRST ? FOLD_FIRST : FOLD_LAST, term, VALUE_TRUE);
    if (aggregate == COUNT)
        return term_of(aggregate_count(&site, plan_counts(planner, &site, fields)));
    if (aggregate == MIN || aggregate == MAX)
        return aggregate_extreme(&site, aggregate == MIN ? FOLD_MIN : FOLD_MAX, term);
    return aggregate == MEAN ? aggregate_mean(&site, term) : aggregate_total(&site, FOLD_SUM, term);
}

static Definition definition_of(Aggregate aggregate, FieldList fields)
{
    bool picks = aggregate >= FIRST;
    return (Definition){.load = load,
                        .is_untyped = picks ? planner_source_is_untyped : NULL,
                        .sources = fields,
                        .keeps_cell = picks,
                        .variant = (int)aggregate};
}

/* All the fields of one function are defined together, so that like ones can be one array. Then the results are put
 * back in the order that they were asked for. */
static bool add_aggregates(Planner *planner)
{
    const Formulas *formulas = planner->formulas;
    FieldList fields = {0}, families = {0};
    if (!planner_find(planner, formulas->aggregated, &fields, &families))
        return false;
    size_t first = planner->result_count;
    Result *in_order = ARENA_NEW(planner->arena, Result, fields.count);
    for (Aggregate aggregate = 0; aggregate < AGGREGATE_COUNT; aggregate++) {
        FieldList places = {0}, sources = {0};
        for (size_t i = 0; i < fields.count; i++) {
            if (formulas->aggregates[families.items[i]] == (int)aggregate) {
                *ARENA_PUSH(planner->arena, places.items, places.count) = i;
                *ARENA_PUSH(planner->arena, sources.items, sources.count) = fields.items[i];
            }
        }
        const size_t start = planner->result_count;
        planner_add_results(planner, definition_of(aggregate, sources), suffixes[aggregate], NULL);
        for (size_t i = 0; i < places.count; i++)
            in_order[places.items[i]] =
                (Result){planner->results[start + i].field, first + families.items[places.items[i]], false};
    }
    for (size_t i = 0; i < fields.count; i++)
        planner->results[first + i] = in_order[i];
    return planner_is_sound(planner);
}

bool plan_runs(Planner *planner)
{
    Program *program = planner->program;
    const Formulas *formulas = planner->formulas;
    program->folding = FOLDING_BY_RUN;
    plan_conditions(planner, formulas->whiles, &planner->is_counted);
    if (!plan_boundaries(planner, !formulas->whiles.count && !formulas->aggregated.count))
        return false;
    Value holds = planner->is_counted, held = holds;
    program_shift(program, (Value *[]){&held}, 1, -1);
    planner->boundary = planner_or(planner, planner->boundary, program_binary(program, OP_DIFFERS, holds, held));
    program->restart = planner->request->command.before
                           ? planner_or(planner, plan_is_first_row(planner), planner->boundary)
                           : plan_other_run(planner, -1);
    planner->keep = holds <= VALUE_TRUE ? holds : program_fold(program, FOLD_FIRST, holds, VALUE_TRUE);

    planner_add_results(planner, definition_of(FIRST, planner->keys), NULL, NULL);
    planner->key_results = planner->result_count;
    Value start = program_fold(program, FOLD_FIRST, program_row(program), VALUE_TRUE);
    planner_add_result(planner, "row", start);
    planner_add_result(planner, "length", program_fold(program, FOLD_LENGTH, VALUE_TRUE, VALUE_TRUE));
    if (!add_aggregates(planner))
        return false;
    planner->run_start = start;
    planner->scopes[SCOPE_INPUT] = planner->scopes[SCOPE_LETS] = (Scope){0};
    return true;
}
