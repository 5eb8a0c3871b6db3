/* Compiles a let that uses its own value at the record before: s = max(coalesce(prev(s), 0) + x, 0). */
#include "plan/binder/compiler.h"
#include "program/routine.h"

enum { MOST_GUESSES = 8 };

/* Parameters that can hold what `like` does. */
static Term parameters_like(const BuildContext *context, Term like)
{
    Program *program = context->program;
    return (Term){program_parameter(program, RECURRENCE_VALUE, term_type(context, like)),
                  program_parameter(program, RECURRENCE_PRESENT, TYPE_BOOL),
                  like.is_time > VALUE_TRUE ? program_parameter(program, RECURRENCE_IS_TIME, TYPE_BOOL) : like.is_time,
                  .unit = like.unit};
}

static Term compile_step(Compiler *compiler, Term earlier)
{
    const Expression *expression = compiler->binding->expression;
    Compiler step = *compiler;
    step.parameters = &earlier;
    step.compiled = arena_alloc(compiler->planner->arena, expression->node_count, sizeof *step.compiled);
    return compile_node(&step, expression->root, USE_NUMBER_OR_TIME);
}

/* Adds the stage that computes `next` from `state`, and returns its columns as a term. */
static Term add_stage(Planner *planner, const BuildContext *context, Term state, Term next)
{
    Program *program = context->program;
    size_t count = state.is_time > VALUE_TRUE ? RECURRENCE_COLUMNS : RECURRENCE_IS_TIME;
    Value *formulas = ARENA_NEW(planner->arena, Value, RECURRENCE_COLUMNS + 1);
    formulas[RECURRENCE_VALUE] = next.value;
    formulas[RECURRENCE_PRESENT] = next.present;
    formulas[RECURRENCE_IS_TIME] = next.is_time;
    FailureCode failure = failure_code(program, next.checks, 1);
    formulas[count] = failure.code;
    const Routine *step =
        routine_extract(program, (Value[]){state.value, state.present, state.is_time}, count, formulas, count + 1);
    if (!step)
        return term_refuse(context,
                           "in a recurrence, neither text nor an array's index may depend on the value before");

    Value *inputs = ARENA_NEW(planner->arena, Value, step->input_count);
    size_t restart_input = step->input_count;
    for (size_t i = 0; i < step->input_count; i++) {
        inputs[i] = plan_staged(planner, context, term_of(step->inputs[i])).value;
        restart_input = inputs[i] == planner->boundaries.starts_run ? i : restart_input;
    }
    Value first = program_stage(program, (Stage){STAGE_RECURRENCE, inputs, step->input_count,
                                                 (ScalarType[]){term_type(context, next), TYPE_BOOL, TYPE_BOOL}, count,
                                                 .failures = failure.messages, .details = step, .formulas = formulas,
                                                 .restart_input = restart_input});
    /* The records of --before and --after are only neighbours. Their columns are zeros, and so missing. */
    const CommandRequest *command = &planner->request->command;
    bool is_never_missing =
        step->program->outputs[RECURRENCE_PRESENT] == VALUE_TRUE && !command->before && !command->after;
    return (Term){first + RECURRENCE_VALUE, is_never_missing ? VALUE_TRUE : first + RECURRENCE_PRESENT,
                  count == RECURRENCE_COLUMNS ? first + RECURRENCE_IS_TIME : state.is_time, .unit = state.unit};
}

/* The step of a run's first record. Quoted text is read as a time only beside another, as in
 * coalesce(prev(s), "2024-01-01") + 1d. So if the step makes no sense, the value before is taken for a time. */
static Term compile_first_step(Compiler *compiler, const BuildContext *context)
{
    Term first = compile_step(compiler, term_null(context));
    if (context->err->kind != ERROR_USAGE)
        return first;
    Error refusal = *context->err;
    context->err->kind = ERROR_NONE;
    Term time = {program_constant(context->program, TYPE_NUMBER, NULL), .is_time = VALUE_TRUE};
    first = compile_step(compiler, parameters_like(context, time));
    if (context->err->kind)
        *context->err = refusal;
    return first;
}

/* The value's type may depend on that of the value before. So the expression is compiled as for a run's first record,
 * and then again with each result's type until that stays the same. */
Term compile_recurrence(Compiler *compiler)
{
    Planner *planner = compiler->planner;
    BuildContext context = {planner->program, planner->err, .node = compiler->binding->expression->root};

    Term next = planner_ok(planner) ? compile_first_step(compiler, &context) : term_null(&context);
    for (int guess = 0; guess < MOST_GUESSES && planner_ok(planner); guess++) {
        if (term_type(&context, next) == TYPE_STRING)
            return term_refuse(&context, "a recurrence cannot be text; to carry text forward, use ffill");
        Term state = parameters_like(&context, next), earlier = state;
        earlier.present = program_select(context.program, planner->boundaries.starts_run, VALUE_FALSE, state.present);
        next = compile_step(compiler, earlier);
        Term next_state = parameters_like(&context, next);
        if (planner_ok(planner) && next_state.value == state.value && next_state.unit == state.unit &&
            (next_state.is_time == state.is_time || state.is_time > VALUE_TRUE))
            return add_stage(planner, &context, state, next);
    }
    return term_refuse(&context, "the type of this recurrence never settles; put it in a cast, such as f64(...)");
}
