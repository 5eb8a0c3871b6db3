#include "expression/calendar.h"

#include "expression/functions.h"
#include "kernels/value/time_operations.h"
#include "number/zone.h"

#include <stdlib.h>

static const char NOT_A_TIME_PROBLEM[] =
    "this needs a time, not a number; if the number counts from 1970, declare its column timestamp(s) or timestamp(ms) "
    "with -t";

/* An operation of kernels/value/time_operations.h. */
static Value in_zone(Program *program, Operator op, Value a, Value b)
{
    const Zone *zone = program->zone;
    STRING table = zone ? (STRING){(const U8 *)zone->table, zone->table_bytes} : (STRING){0};
    return program_ternary(program, op, a, b, program_constant(program, TYPE_STRING, &table));
}

static Term within_years(const BuildContext *context, Term result, Value is_time)
{
    return term_failing(context, result,
                        flag_and(context, is_time, program_unary(context->program, OP_IS_LOST, result.value)),
                        "the time is outside the years 0 to 9999");
}

/* A constant that was made from weeks, as 0.5 * 1w is, counts as weeks only if it is a whole number of them. */
static StepUnit unit_of_step(Term step)
{
    if (!step.literal || (step.step_unit == STEP_OF_WEEKS && fmod(strtod(step.literal, NULL), WEEK_SECONDS) != 0))
        return STEP_OF_SECONDS;
    return step.step_unit;
}

bool step_follows_calendar(const BuildContext *context, Term a, Term step)
{
    StepUnit unit = unit_of_step(step);
    return unit == STEP_OF_MONTHS || (a.is_time != VALUE_FALSE && (unit == STEP_OF_WEEKS || context->program->zone));
}

Term term_calendar_multiple(const BuildContext *context, Operator op, Term a, Term step, TimeUnit unit)
{
    Program *program = context->program;
    StepUnit step_unit = unit_of_step(step);
    if (step_unit == STEP_OF_MONTHS)
        a = term_forbidding(context, a, flag_not(context, a.is_time), NOT_A_TIME_PROBLEM);
    if (context->err->kind)
        return term_null(context);
    bool is_whole = type_is_integer(term_type(context, step));
    a = term_cast(context, a, TYPE_NUMBER);
    step = term_cast(context, step, TYPE_NUMBER);
    Value of_time = in_zone(program, (Operator)((op == OP_FLOOR ? OP_FLOOR_SECONDS : OP_CEIL_SECONDS) + step_unit),
                            a.value, step.value);
    Value multiple = program_select(program, a.is_time, of_time, program_binary(program, op, a.value, step.value));
    Term result = term_kept_exact(context, within_years(context, term_from(context, multiple, a, step), a.is_time));
    if (!unit)
        return result;
    if (is_whole && step.literal && strtod(step.literal, NULL) <= MAX_STEP_SECONDS) /* so the result has no decimals */
        result.value = program_cast(program, result.value, TYPE_I64);
    return term_in_unit(context, result, unit);
}

Term term_time_part(const BuildContext *context, const Term *arguments)
{
    Term time = term_read_time(context, arguments[0]);
    if (term_type(context, time) == TYPE_STRING)
        return term_refuse(context, "this needs a time, not text; time() reads one from a column of text");
    if (time.is_null)
        return time;
    time = term_forbidding(context, time, flag_not(context, time.is_time), NOT_A_TIME_PROBLEM);
    time = term_cast(context, time, TYPE_NUMBER);
    Value value = in_zone(context->program, context->node->function->op, time.value, time.value);
    Term part = within_years(context, term_from(context, value, time, time), VALUE_TRUE);
    part.value = program_cast(context->program, part.value, TYPE_I64);
    return part;
}

Term term_start_of_date(const BuildContext *context, Term date)
{
    Program *program = context->program;
    date.is_time = VALUE_FALSE; /* so that it is converted as in UTC */
    date = term_in_unit(context, date, UNIT_S);
    Value midnight = program_cast(program, date.value, TYPE_NUMBER);
    date.value = program_cast(program, in_zone(program, OP_START_OF_DATE, midnight, midnight), TYPE_I64);
    date.is_time = VALUE_TRUE;
    return date;
}

Term term_refuse_skipped_time(const BuildContext *context, const char *text)
{
    return term_refuse(context, "%s does not exist in %s, whose clocks skipped it", quoted(text).text,
                       context->program->zone->name);
}
