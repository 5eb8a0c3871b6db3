/* `scan`: a running total, extreme or last value, which restarts with each run.
 *
 * The engine scans the record of --before by itself, as row -1, to get the states that the first row starts from. */
#include "commands/operands.h"
#include "commands/operator/operator.h"
#include "commands/table.h"
#include "expression/aggregate.h"
#include "expression/aggregate_table.h"
#include "plan/notes/step_note.h"

static const Keyword ops[] = {{"add", FOLD_SUM},
                              {"xor", FOLD_XOR},
                              {"min", FOLD_MIN},
                              {"max", FOLD_MAX},
                              {"last", FOLD_LATEST},
                              {"sum", FOLD_SUM},
                              {0}};

static Term load_operand(Planner *planner, const BuildContext *context, FoldKind kind, FieldList fields)
{
    if (kind == FOLD_XOR)
        return plan_load_bits(planner, fields);
    if (kind == FOLD_MIN || kind == FOLD_MAX)
        return planner_load(planner, fields, USE_NUMBER_OR_TIME);
    const Leaf *leaf = &planner->fields.leaves[fields.items[0]];
    if (kind == FOLD_SUM_WRAPPED && leaf->unit)
        return plan_load_bits(planner, fields);
    if (leaf->unit)
        return term_refuse(context, "times cannot be added up; to undo diff --wrap, use --wrap");
    Term term = term_quantity(context, planner_load(planner, fields, USE_NUMBER));
    return kind == FOLD_SUM ? plan_initial_totals(planner, context, fields, term) : term;
}

/* --op last: a row with no value takes the latest one in its run. */
static Term fill_forward(Planner *planner, const BuildContext *context, FieldList fields, FieldUse use)
{
    Term own = planner_load(planner, fields, use);
    planner_check(planner, own, VALUE_TRUE);
    own.checks = NO_CHECKS;
    Value has_value = plan_has_value(planner, context, fields);
    if (!planner->request->command.exclusive)
        return aggregate_filled(context, own, has_value);
    Value has_one = aggregate_any(context, has_value);
    Term latest = aggregate_pick(context, FOLD_LATEST, own, has_value);
    return term_select(context, flag_and(context, flag_not(context, planner->program->restart), has_one), latest,
                       term_null(context));
}

/* An aggregate's running form. As with the other operators, a row with no value gets none. */
static Term load_aggregate(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    const Aggregate *aggregate = self->context;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    AggregateOperands operands = plan_aggregate_operands(planner, &context, aggregate, fields, use);
    planner_check(planner, operands.x, VALUE_TRUE);
    Term result = aggregate->build(&context, &operands);
    if (planner->request->command.exclusive) {
        Term start = aggregate->takes == TAKES_PRESENCE ? term_number(&context, "0") : term_null(&context);
        result = term_select(&context, planner->program->restart, start, result);
    }
    return term_select(&context, operands.has_value, result, term_null(&context));
}

static Term load(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    Program *program = planner->program;
    FoldKind kind = (FoldKind)self->variant;
    FieldList fields = planner_sources(planner, self, indexes);
    BuildContext context = planner_context(planner, fields);
    if (kind == FOLD_LATEST)
        return fill_forward(planner, &context, fields, use);
    if (fold_is_sum(kind))
        note_fields_added_up(planner, fields);
    Term own = load_operand(planner, &context, kind, fields);
    planner_check(planner, own, VALUE_TRUE);
    own.checks = NO_CHECKS;
    bool is_extreme = kind == FOLD_MIN || kind == FOLD_MAX;
    Term result = is_extreme ? aggregate_extreme(&context, kind, own) : aggregate_total(&context, kind, own);
    if (!is_extreme || !planner->request->command.exclusive)
        result.present = VALUE_TRUE; /* a total starts from 0, and an inclusive extreme has the row's own value */
    if (planner->request->command.exclusive) {
        Term start =
            is_extreme ? term_null(&context) : term_of(program_constant(program, term_type(&context, result), NULL));
        result = term_select(&context, program->restart, start, result);
    }
    if (!is_extreme && planner->fields.leaves[fields.items[0]].unit) {
        result.unit = planner->fields.leaves[fields.items[0]].unit;
        result.is_time = VALUE_TRUE;
    }
    /* A missing value or NaN stays as it is. */
    Value has_value = kind == FOLD_XOR ? own.present : term_has_value(&context, own);
    if (has_value == own.present)
        return term_select(&context, has_value, result, term_null(&context));
    if (term_type(&context, own) != term_type(&context, result))
        own.value = term_cast(&context, term_number(&context, "nan"), term_type(&context, result)).value;
    return term_select(&context, has_value, result, own);
}

static bool plan_scan(Planner *planner)
{
    const Request *request = planner->request;
    Program *program = planner->program;
    int op = planner->parsed->op;
    const Aggregate *aggregate = op >= AGGREGATE_MEANING ? &aggregates[op - AGGREGATE_MEANING] : NULL;
    if (aggregate && (request->command.before || request_wraps(request)))
        return fail(planner->err, ERROR_USAGE, "--op %s cannot go with %s", aggregate->name,
                    request->command.before ? "--before"
                    : request->command.wrap ? "--wrap"
                                            : "--replace on binary records");
    FoldKind kind = aggregate ? FOLD_SUM : (FoldKind)op;
    kind = kind == FOLD_SUM && request_wraps(request) ? FOLD_SUM_WRAPPED : kind;
    if (request->command.before) {
        Value row = program_row(program);
        planner->is_counted = program_binary(program, OP_LESS_EQUAL, program_constant(program, TYPE_I64, NULL), row);
    }
    FieldList fields = {0}, families = {0};
    TextRule text_rule = kind == FOLD_LATEST || (aggregate && aggregate->takes == TAKES_PRESENCE) ? TEXT_TAKEN
                         : kind == FOLD_XOR                                                       ? TEXT_AS_BYTES
                                                                                                  : TEXT_REFUSED;
    if (!plan_boundaries(planner, false))
        return false;
    program->restart = plan_other_run(planner, -1);
    program->folding = request->command.exclusive ? FOLDING_EXCLUSIVE : FOLDING_INCLUSIVE;
    const char *suffix = request->command.replace ? NULL : scan_command.result_suffix;
    if (has_user_operator(planner))
        return plan_operator_folds(planner, suffix);
    if (!plan_operands(planner, text_rule, &fields, &families))
        return false;
    Definition definition = {.load = aggregate ? load_aggregate : load,
                             .is_untyped = kind == FOLD_LATEST ? planner_source_is_untyped : NULL,
                             .sources = fields,
                             .keeps_type = kind == FOLD_XOR,
                             .variant = (int)kind,
                             .context = aggregate};
    planner_add_results(planner, definition, suffix, &families);
    return planner_ok(planner);
}

const Command scan_command = {
    .usage = {.name = "scan",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Keep a running sum, extreme or last value within each run",
              .examples = "seam scan -k station -f temp --op max samples/readings.csv\n"
                          "seam scan -s samples/probe.json -f ticks --exclusive --only samples/probe.bin\n",
              .options = OPTIONS_SCAN | OPTIONS_RECORDS,
              .ops = ops,
              .has_aggregate_ops = true},
    .plan = plan_scan,
    .result_suffix = "_scan",
    .takes_fields = true,
    .folds_restart_at_runs = true,
    .before_starts_folds = true,
};
