#include "expression/coverage.h"

/* Adds a stage of the window, with its lengths after the `count` inputs, for which there must be room. */
static Value over_window(const BuildContext *context, const Coverage *window, Stage stage, Value *inputs, size_t count,
                         ScalarType type)
{
    inputs[count] = window->lengths;
    stage.inputs = inputs;
    stage.input_count = count + (window->lengths != VALUE_FALSE);
    stage.types = &type;
    stage.column_count = 1;
    stage.checks = window->checks;
    stage.rows = window->rows;
    return program_stage(context->program, stage);
}

Value covered_ahead(const BuildContext *context, Value value, Value is_source)
{
    ScalarType type = program_type(context->program, value);
    return program_stage(context->program,
                         (Stage){STAGE_AHEAD, (Value[]){value, is_source}, 2, &type, 1,
                                 .checks = context->coverage->checks, .restart = context->coverage->restart});
}

Value covered_fold(const BuildContext *context, FoldKind kind, Value value, Value second)
{
    Program *program = context->program;
    const Coverage *coverage = context->coverage;
    if (!coverage)
        return program_fold(program, kind, value, second);
    if (coverage->is_whole_run && kind == FOLD_LAST)
        return covered_ahead(context, value, VALUE_FALSE);
    if (!coverage->is_window) {
        Value so_far = program_column(program, program_fold(program, kind, value, second), coverage->restart,
                                      FOLDING_INCLUSIVE, coverage->checks);
        return coverage->is_whole_run && kind != FOLD_FIRST ? covered_ahead(context, so_far, VALUE_FALSE) : so_far;
    }
    const Fold *fold = fold_find(kind == FOLD_LENGTH ? FOLD_SUM : kind, program_type(program, value));
    return over_window(context, coverage, (Stage){STAGE_WINDOW, .fold = fold}, (Value[2]){value}, 1, fold->result);
}

Value covered_quantile(const BuildContext *context, Value value, F64 fraction)
{
    const Coverage *coverage = context->coverage;
    Stage stage = {STAGE_QUANTILE, .fraction = fraction, .is_of_runs = !coverage || !coverage->is_window};
    if (!stage.is_of_runs)
        return over_window(context, coverage, stage, (Value[2]){value}, 1, TYPE_F64);
    /* Lengths start afresh at a group's first row anyway. If no other row restarts, they need no pass to find it. */
    Value restart = coverage ? coverage->restart : context->program->restart;
    Coverage so_far = {.checks = coverage ? coverage->checks : NO_CHECKS,
                       .lengths = lengths_of_rows(
                           context, program_is_first_row(context->program, restart) ? VALUE_FALSE : restart, 0)};
    return covered_fold(context, FOLD_LAST, over_window(context, &so_far, stage, (Value[2]){value}, 1, TYPE_F64),
                        VALUE_TRUE);
}

Value covered_pick(const BuildContext *context, Value value, Value distance)
{
    return over_window(context, context->coverage, (Stage){.kind = STAGE_PICK}, (Value[3]){value, distance}, 2,
                       program_type(context->program, value));
}

/* `inputs` has room for the boundary after the `count` others. */
static Value add_lengths(const BuildContext *context, Value *inputs, size_t count, Value boundary, uint32_t rows)
{
    Arena *arena = context->program->arena;
    CheckMessage *failures = ARENA_NEW(arena, CheckMessage, 2);
    failures[FAILURE_TOO_LONG] =
        term_message(context, arena_printf(arena, "the %s has more than %d records, which is the limit",
                                           count ? "window" : "run", MAX_WINDOW_ROWS));
    failures[FAILURE_TIME_FALLS] = term_message(context, TIME_FALLS);
    inputs[count] = boundary;
    return program_stage(context->program, (Stage){STAGE_LENGTHS, inputs, count + (boundary != VALUE_FALSE),
                                                   &(ScalarType){TYPE_U32}, 1, .failures = failures, .rows = rows});
}

Value lengths_of_rows(const BuildContext *context, Value boundary, uint32_t rows)
{
    return add_lengths(context, (Value[1]){0}, 0, boundary, rows);
}

Value lengths_of_span(const BuildContext *context, Value boundary, Term time, Term span)
{
    if (term_type(context, time) == TYPE_U64) /* its bound may be negative */
        time = term_cast(context, time, TYPE_NUMBER);
    Term bound = term_arithmetic(context, NODE_SUBTRACT, time, span);
    if (context->err->kind)
        return VALUE_FALSE;
    if (!terms_share_unit(context, &time, &bound)) {
        bound = term_without_unit(context, bound);
        time = term_cast(context, time, term_type(context, bound));
    }
    Checks checks = checks_merge(context, time.checks, bound.checks, VALUE_TRUE);
    /* The checks must come before the stage sees the times, or a missing one would seem to fall. */
    Value checked = program_column(context->program, time.value, VALUE_FALSE, FOLDING_INCLUSIVE, checks);
    return add_lengths(context, (Value[3]){checked, bound.value}, 2, boundary, 0);
}
