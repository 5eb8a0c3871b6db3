/* Compiles the functions that restart with each run: the aggregates, `delta` and `changed`. */
#include "expression/aggregate.h"
#include "expression/coverage.h"
#include "expression/functions.h"
#include "number/number_text.h"
#include "plan/binder/compiler.h"
#include "plan/notes/step_note.h"

static BuildContext context_of(const Compiler *compiler, const Node *node)
{
    return (BuildContext){.program = compiler->planner->program, .err = compiler->planner->err, .node = node};
}

Term plan_staged(Planner *planner, const BuildContext *context, Term term)
{
    bool is_accumulated;
    term = term_staged(context, term, &is_accumulated);
    if (is_accumulated && planner->command->before_starts_folds && planner->request->command.before)
        return term_refuse(context,
                           "with --before, this cannot see a result that is accumulated; pipe it into another seam");
    return term;
}

static Term compile_operand(Compiler *compiler, const Node *node, FieldUse use)
{
    BuildContext context = context_of(compiler, node);
    return plan_staged(compiler->planner, &context, compile_node(compiler, node, use));
}

static Value has_value(Compiler *compiler, const Node *node)
{
    BuildContext context = context_of(compiler, node);
    Term term = compile_operand(compiler, node, USE_PRESENCE);
    bool is_untyped = binding_is_untyped(compiler->planner, compiler->binding, node, compiler->indexes.items[0]);
    return term_has_cell_value(&context, term, is_untyped);
}

/* The value of a constant number; NaN for any other term. */
static F64 constant_of(const BuildContext *context, Term term)
{
    F64 value = NAN;
    if (term.literal && !term.is_time && term_type(context, term) != TYPE_STRING)
        parse_value(TYPE_F64, term.literal, strlen(term.literal), &value);
    return value;
}

/* A window's span, or a half-life. */
static Term compile_span(Compiler *compiler, const Node *node, const char *what)
{
    BuildContext context = context_of(compiler, node);
    Term span = compile_node(compiler, node, USE_NUMBER);
    F64 value = constant_of(&context, span);
    return value > 0 && isfinite(value)
               ? span
               : term_refuse(&context, "the %s must be a constant above 0, such as 5m or 2.5", what);
}

static Term compile_time(Compiler *compiler, const Node *node)
{
    BuildContext context = context_of(compiler, node);
    Term time = compile_operand(compiler, node, USE_NUMBER_OR_TIME);
    if (time.is_null || term_type(&context, time) == TYPE_STRING)
        return term_refuse(&context, "this needs a time or a number");
    Value is_missing = flag_not(&context, term_has_value(&context, time));
    time.present = VALUE_TRUE;
    return term_failing(&context, time, is_missing,
                        "the time is missing; fill it in with ffill, or drop such records in an earlier command");
}

/* As `compile_time`, and a row fails where the time is below that of the row before it in its run. */
static Term compile_rising_time(Compiler *compiler, const Node *node)
{
    BuildContext context = context_of(compiler, node);
    Term time = compile_time(compiler, node), bare = time;
    if (!planner_ok(compiler->planner))
        return time;
    bare.checks = NO_CHECKS;
    Value goes_on = flag_not(&context, plan_restart(compiler->planner));
    Term falls = term_compare(&context, NODE_LESS, bare, term_shifted(&context, bare, -1, goes_on));
    return term_failing(&context, time, flag_and(&context, falls.present, falls.value), TIME_FALLS);
}

/* True where a record's run has at least `rows` rows so far. */
static Value has_rows(Planner *planner, const BuildContext *context, uint32_t rows)
{
    Program *program = planner->program;
    if (rows <= 1)
        return VALUE_TRUE;
    if (planner->boundaries.starts_run == VALUE_FALSE && !planner->request->command.by.count)
        return program_binary(program, OP_LESS_EQUAL, program_constant(program, TYPE_I64, &(I64){rows - 1}),
                              program_row(program));
    return program_binary(program, OP_EQUAL, lengths_of_rows(context, planner->boundaries.starts_run, rows),
                          program_constant(program, TYPE_U32, &rows));
}

/* Makes `coverage` the window that the call's arguments from `first` on describe. */
static void cover_window(Compiler *compiler, const Node *call, size_t first, Coverage *coverage)
{
    BuildContext context = context_of(compiler, call), at_size = context_of(compiler, call->args[first]);
    Value boundary = compiler->planner->boundaries.starts_run;
    int64_t rows;
    coverage->is_window = true;
    if (first + 1 < call->arg_count) {
        Term span = compile_span(compiler, call->args[first], "span"),
             time = compile_time(compiler, call->args[first + 1]);
        if (planner_ok(compiler->planner))
            coverage->lengths = lengths_of_span(&context, boundary, time, span);
    } else if (compile_node(compiler, call->args[first], USE_NUMBER).is_duration) {
        term_refuse(&at_size, "a window of time needs the time too: write %s(%s, span, t)", call->function->name,
                    call->function->aggregate->arguments);
    } else if (!node_integer(call->args[first], &rows) || rows < 1 || rows > MAX_WINDOW_ROWS) {
        term_refuse(&at_size, "the window must be a constant from 1 to %d records", MAX_WINDOW_ROWS);
    } else {
        coverage->rows = (uint32_t)rows;
    }
}

/* The weight that `ewma` gives each row that `has_x`. */
static Term compile_alpha(Compiler *compiler, const Node *node, Value has_x)
{
    BuildContext context = context_of(compiler, node);
    Term alpha = compile_operand(compiler, node, USE_NUMBER);
    if (alpha.is_duration)
        return term_refuse(&context, "a half-life needs the time too: write ewma(x, halflife, t)");
    F64 constant = constant_of(&context, alpha);
    static const char problem[] = "alpha must be above 0 and at most 1";
    if (alpha.is_null || constant <= 0 || constant > 1)
        return term_refuse(&context, problem);
    alpha = term_as_f64(&context, alpha);
    if (constant > 0 || !planner_ok(compiler->planner))
        return alpha;
    Term is_above = term_compare(&context, NODE_GREATER, alpha, term_number(&context, "0")),
         is_within = term_compare(&context, NODE_AT_MOST, alpha, term_number(&context, "1"));
    Value is_good = flag_and(&context, alpha.present, flag_and(&context, is_above.value, is_within.value));
    alpha.present = has_x;
    return term_failing(&context, alpha, flag_not(&context, is_good), problem);
}

/* The weights of ewma(x, halflife, t). A run's first value has no earlier one to be weighed against. */
static Term compile_decay(Compiler *compiler, const Node *call, Value has_x)
{
    BuildContext context = context_of(compiler, call);
    Term half_life = compile_span(compiler, call->args[1], "half-life"),
         time = compile_rising_time(compiler, call->args[2]);
    if (!planner_ok(compiler->planner))
        return time;
    Coverage so_far = {.restart = plan_restart(compiler->planner)};
    Value goes_on = flag_not(&context, so_far.restart);
    Term bare = time;
    bare.checks = NO_CHECKS;

    BuildContext running = context;
    running.coverage = &so_far;
    Term latest = aggregate_pick(&running, FOLD_LATEST, bare, has_x);
    latest.present = aggregate_any(&running, has_x);
    Term elapsed = term_arithmetic(&context, NODE_SUBTRACT, bare, term_shifted(&context, latest, -1, goes_on));
    Term halvings = term_arithmetic(&context, NODE_DIVIDE, elapsed, half_life), one = term_number(&context, "1");
    Term kept = term_arithmetic(&context, NODE_POWER, term_number(&context, "0.5"), halvings);
    Term alpha = term_select(&context, kept.present, term_arithmetic(&context, NODE_SUBTRACT, one, kept),
                             term_as_f64(&context, one));
    alpha.checks = checks_merge(&context, time.checks, alpha.checks, VALUE_TRUE);
    return alpha;
}

/* How to read the `x` of a window. A column of the input is taken to be all like its first value: to tell numbers from
 * times within each window would take two more windows. */
static FieldUse use_in_window(Compiler *compiler, const Node *node, FieldUse use)
{
    const Reference *reference = &compiler->binding->references[node->number];
    if (use != USE_NUMBER_OR_TIME || node->kind != NODE_FIELD || !reference->fields.count || reference->computed)
        return use;
    return planner_use_like_first_value(compiler->planner,
                                        fields_pick(compiler->planner, reference->fields, compiler->indexes));
}

static AggregateOperands compile_operands(Compiler *compiler, const Node *call, FieldUse use)
{
    const Aggregate *aggregate = call->function->aggregate;
    BuildContext context = context_of(compiler, call->args[0]);
    FieldUse x_use = aggregate_use(aggregate, use);
    if (call->function->form == FORM_ROLLING)
        x_use = use_in_window(compiler, call->args[0], x_use);
    AggregateOperands operands = {.x = compile_operand(compiler, call->args[0], x_use)};
    operands.x = aggregate_operand(&context, aggregate, operands.x);
    operands.has_value =
        aggregate_parses(aggregate) ? term_has_value(&context, operands.x) : has_value(compiler, call->args[0]);
    if (aggregate->second == SECOND_RESULT) {
        operands.second = compile_operand(compiler, call->args[1], use);
    } else if (aggregate->second == SECOND_WEIGHT) {
        operands.second = call->arg_count > 2 ? compile_decay(compiler, call, operands.has_value)
                                              : compile_alpha(compiler, call->args[1], operands.has_value);
    } else if (aggregate->second == SECOND_TIME) {
        operands.second = compile_rising_time(compiler, call->args[1]);
    } else if (aggregate->second == SECOND_FRACTION) {
        context.node = call->args[1];
        operands.fraction = constant_of(&context, compile_node(compiler, call->args[1], USE_NUMBER));
        if (!(operands.fraction >= 0 && operands.fraction <= 1))
            term_refuse(&context, "p must be a constant from 0 to 1, such as 0.95");
    }
    return operands;
}

static Term compile_aggregate(Compiler *compiler, const Node *call, FieldUse use)
{
    Planner *planner = compiler->planner;
    const Function *function = call->function;
    BuildContext context = context_of(compiler, call);
    AggregateOperands operands = compile_operands(compiler, call, use);
    if (aggregate_adds_up(function->aggregate) && compiler->binding->references[call->args[0]->number].has_step)
        note_steps_across_runs(planner);
    Coverage coverage = {.checks = checks_merge(&context, operands.x.checks, operands.second.checks, VALUE_TRUE)};
    if (function->form == FORM_ROLLING)
        cover_window(compiler, call, function->least - 1, &coverage);
    if (!planner_ok(planner))
        return term_null(&context);
    if (binding_is_of_runs(compiler->binding, call)) {
        planner_check(planner, (Term){.checks = coverage.checks}, planner->is_counted);
        return function->aggregate->build(&context, &operands);
    }
    coverage.is_whole_run = function->form == FORM_RUN;
    coverage.restart = plan_restart(planner);
    context.coverage = &coverage;
    Term result = function->aggregate->build(&context, &operands);
    Value is_known = has_rows(planner, &context, coverage.rows);
    /* The records of --before and --after are only neighbours. Their columns are zeros. */
    if (planner->request->command.before || planner->request->command.after)
        is_known = flag_and(&context, is_known,
                            program_column(context.program, VALUE_TRUE, VALUE_FALSE, FOLDING_INCLUSIVE, NO_CHECKS));
    result.is_constant = result.is_duration = false;
    result.present = flag_and(&context, is_known, result.present);
    result.checks = checks_merge(&context, NO_CHECKS, result.checks, is_known);
    return result;
}

static Term compile_delta(Compiler *compiler, const Node *call)
{
    Planner *planner = compiler->planner;
    BuildContext context = context_of(compiler, call);
    int64_t distance = 1;
    if (call->arg_count > 1 && (!node_integer(call->args[1], &distance) || distance < 0 || distance > MAX_DISTANCE))
        return term_refuse(&context, "the distance must be a constant from 0 to %d", MAX_DISTANCE);
    Term own = compile_operand(compiler, call->args[0], USE_NUMBER_OR_TIME);
    Term earlier = distance ? term_shifted(&context, own, -distance, plan_same_run(planner, -distance)) : own;
    return term_arithmetic(&context, NODE_SUBTRACT, own, earlier);
}

static Term compile_changed(Compiler *compiler, const Node *call)
{
    Planner *planner = compiler->planner;
    BuildContext context = context_of(compiler, call);
    Term changed = {VALUE_FALSE, .present = plan_same_run(planner, -1)};
    for (size_t i = 0; i < call->arg_count && planner_ok(planner); i++) {
        const Reference *reference = &compiler->binding->references[call->args[i]->number];
        Term own = reference->is_key
                       ? plan_keys_differ(planner, reference->fields)
                       : term_differs_as_key(&context, compile_operand(compiler, call->args[i], USE_TEXT));
        changed.value = flag_or(&context, changed.value, own.value);
        changed.checks = checks_merge(&context, changed.checks, own.checks, VALUE_TRUE);
    }
    return changed;
}

/* A call that helps to define the boundaries keeps those of that moment, wherever else its value is used. */
Term compile_running(Compiler *compiler, const Node *node, FieldUse use)
{
    Planner *planner = compiler->planner;
    Reference *reference = &compiler->binding->references[(node ? node : compiler->binding->expression->root)->number];
    const Boundaries current = planner->boundaries;
    if (!reference->boundaries && boundaries_are_being_defined(&current))
        reference->boundaries = memcpy(ARENA_NEW(planner->arena, Boundaries, 1), &current, sizeof current);
    if (reference->boundaries)
        planner->boundaries = *reference->boundaries;
    planner->fields.running_calls++;
    Term term = !node                        ? compile_recurrence(compiler)
                : node->kind == NODE_DELTA   ? compile_delta(compiler, node)
                : node->kind == NODE_CHANGED ? compile_changed(compiler, node)
                                             : compile_aggregate(compiler, node, use);
    planner->boundaries = current;
    return term;
}
