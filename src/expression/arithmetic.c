/* Arithmetic. Integers are i64 to the user; the program works in narrower types where that gives the same. */
#include "expression/term.h"

#include "expression/calendar.h"
#include "expression/words.h"
#include "kernels/value/number_functions.h"
#include "number/number_text.h"

#include <stdlib.h>

static const char PAST_I64[] = "the result does not fit i64";

static Term applied(const BuildContext *context, Operator op, ScalarType type, Term a, Term b)
{
    a = term_cast(context, a, type);
    b = term_cast(context, b, type);
    return term_from(context, program_binary(context->program, op, a.value, b.value), a, b);
}

static Value compared_with_zero(const BuildContext *context, Term term, NodeKind relation)
{
    return term_compare(context, relation, term, term_number(context, "0")).value;
}

/* + - * or % in i64, with a check for overflow. The terms are integers other than u64, or counts of one unit. */
static Term in_i64(const BuildContext *context, Operator op, Term a, Term b)
{
    Program *program = context->program;
    Value left = term_narrowest(context, a), right = term_narrowest(context, b);
    ScalarType type = type_for_both(program_type(program, left), program_type(program, right));
    bool can_overflow = op != OP_MOD && (type_size(type) == sizeof(I64) || (op == OP_MUL && type == TYPE_U32));
    type = op == OP_ADD || op == OP_SUB ? type : TYPE_I64;
    left = program_cast(program, left, type);
    right = program_cast(program, right, type);
    Term result = term_from(context, program_cast(program, program_binary(program, op, left, right), TYPE_I64), a, b);
    result.unit = a.unit;
    if (!can_overflow || context->integers == INTEGERS_WRAP)
        return result;
    Operator overflows = op == OP_ADD ? OP_ADD_OVERFLOWS : op == OP_SUB ? OP_SUB_OVERFLOWS : OP_MUL_OVERFLOWS;
    return term_failing(context, result, program_binary(program, overflows, left, right),
                        context->integers ? "the result does not fit i64; to wrap around instead, use --wrap"
                                          : PAST_I64);
}

/* The sum, difference or product of two literals, as a literal. NULL if it is not exact, which leaves it to the
 * program. */
static const char *constant_result(const BuildContext *context, Operator op, Term a, Term b)
{
    NUMBER left, right;
    parse_value(TYPE_NUMBER, a.literal, strlen(a.literal), &left);
    parse_value(TYPE_NUMBER, b.literal, strlen(b.literal), &right);
    NUMBER result = op == OP_MUL ? number_product(left, right) : number_sum(left, right, op == OP_SUB, false);
    if (result.tag > NUMBER_MAX_DECIMALS)
        return NULL;
    Arena *arena = context->program->arena;
    bool loses_point = result.tag && number_is_integer(result); /* 3.0 prints as 3 */
    return arena_printf(arena, "%s%s", word_of_number(arena, result), loses_point ? ".0" : "");
}

/* + - or * of untyped numbers, of which integers wrap around. */
static Term wrapped_number(const BuildContext *context, Operator op, Term a, Term b)
{
    Program *program = context->program;
    if (op != OP_MUL)
        return applied(context, op == OP_ADD ? OP_ADD_WRAPPED : OP_SUB_WRAPPED, TYPE_NUMBER, a, b);
    Value left = term_cast(context, a, TYPE_NUMBER).value, right = term_cast(context, b, TYPE_NUMBER).value;
    Value are_integers =
        flag_and(context, program_unary(program, OP_FITS_I64, left), program_unary(program, OP_FITS_I64, right));
    Value wrapped =
        program_binary(program, op, program_cast(program, left, TYPE_I64), program_cast(program, right, TYPE_I64));
    Term result = applied(context, op, TYPE_NUMBER, a, b);
    result.value = program_select(program, are_integers, program_cast(program, wrapped, TYPE_NUMBER), result.value);
    return result;
}

/* + - * or % of numbers with no unit. */
static Term calculate(const BuildContext *context, Operator op, Term a, Term b)
{
    ScalarType domain = terms_domain(context, a, b);
    const char *constant = a.literal && b.literal && op != OP_MOD ? constant_result(context, op, a, b) : NULL;
    if (constant) {
        Term result = term_cast(context, term_number(context, constant), domain == TYPE_NUMBER ? domain : TYPE_I64);
        result.is_duration = a.is_duration || b.is_duration;
        result.step_unit = op == OP_MUL ? a.step_unit | b.step_unit : a.step_unit & b.step_unit;
        return result;
    }
    if (domain == TYPE_I64)
        return in_i64(context, op, a, b);
    if (domain == TYPE_F64)
        return applied(context, op, domain, a, b);
    bool wraps = context->integers == INTEGERS_WRAP && op != OP_MOD;
    if (domain == TYPE_NUMBER)
        return term_kept_exact(context, wraps ? wrapped_number(context, op, a, b) : applied(context, op, domain, a, b));
    if (wraps)
        return term_cast(context, applied(context, op, TYPE_I64, a, b), TYPE_U64);
    if (context->integers && op != OP_SUB && term_is_unsigned(context, a) && term_is_unsigned(context, b))
        return term_narrowed(context, applied(context, op, TYPE_NUMBER, a, b), TYPE_U64);
    if (op != OP_SUB || !term_is_unsigned(context, a) || !term_is_unsigned(context, b))
        return term_narrowed(context, applied(context, op, TYPE_NUMBER, a, b), TYPE_I64);
    return term_failing(context, applied(context, op, domain, a, b),
                        applied(context, OP_SUB_OVERFLOWS, domain, a, b).value, PAST_I64);
}

/* Prepares `seconds` for moving `other`. A time stays exact, so where `other` is one, a float is rounded to
 * nanoseconds. */
static Term exact_beside(const BuildContext *context, Term seconds, Term other)
{
    Value is_time = other.is_time;
    seconds = term_without_unit(context, seconds);
    if (is_time == VALUE_FALSE || seconds.is_time == VALUE_TRUE)
        return seconds;
    bool is_exact =
        type_is_integer(term_type(context, seconds)) ||
        (seconds.literal && strlen(seconds.literal) <= NUMBER_MAX_DECIMALS && !strpbrk(seconds.literal, "eEnN"));
    if (is_exact)
        return seconds;
    seconds = term_cast(context, seconds, TYPE_NUMBER);
    Value decimals = program_constant(context->program, TYPE_NUMBER, &(NUMBER){unit_decimals(UNIT_NS), 0});
    Value rounded = program_binary(context->program, OP_TO_DECIMAL, seconds.value, decimals);
    seconds.value = program_select(context->program, is_time, rounded, seconds.value);
    seconds.literal = NULL;
    seconds.is_constant = false;
    return term_failing(context, seconds,
                        flag_and(context, other.present, program_unary(context->program, OP_IS_LOST, seconds.value)),
                        "a time cannot be moved by that much");
}

static Term as_time_where(const BuildContext *context, Term result, Value is_time)
{
    result.is_time = is_time;
    if (is_time == VALUE_FALSE || result.unit)
        return result;
    Value inexact = flag_not(context, program_unary(context->program, OP_IS_EXACT, result.value));
    return term_failing(context, result, flag_and(context, is_time, inexact),
                        "the time has too many digits to hold exactly");
}

static Term add_or_subtract(const BuildContext *context, Operator op, Term a, Term b)
{
    Value a_is_time = a.is_time, b_is_time = b.is_time;
    Term result;
    if (terms_share_unit(context, &a, &b)) {
        result = in_i64(context, op, a, b);
    } else {
        a = op == OP_ADD ? exact_beside(context, a, b) : term_without_unit(context, a);
        result = calculate(context, op, a, exact_beside(context, b, a));
    }
    if (op == OP_ADD)
        return as_time_where(
            context,
            term_forbidding(context, result, flag_and(context, a_is_time, b_is_time), "two times cannot be added"),
            flag_or(context, a_is_time, b_is_time));
    result = term_forbidding(context, result, flag_and(context, flag_not(context, a_is_time), b_is_time),
                             "a time cannot be subtracted from a number");
    return as_time_where(context, result, flag_and(context, a_is_time, flag_not(context, b_is_time)));
}

/* True where an untyped operand of a bit operation is no exact integer. */
static Value has_no_bits(const BuildContext *context, Term term)
{
    ScalarType type = term_type(context, term);
    if (type_is_float(type))
        term_refuse(context, "bit operations need integers, not %s", type_name(type));
    if (type != TYPE_NUMBER)
        return VALUE_FALSE;
    Value trimmed = program_unary(context->program, OP_TRIM, term.value),
          fits_i64 = program_unary(context->program, OP_FITS_I64, trimmed);
    return flag_not(context, flag_or(context, fits_i64, program_unary(context->program, OP_FITS_U64, trimmed)));
}

static Term on_bits(const BuildContext *context, Operator op, Term a, Term b)
{
    Value failed = has_no_bits(context, a);
    a.checks = term_failing(context, term_from(context, a.value, a, b),
                            flag_or(context, failed, has_no_bits(context, b)), "bit operations need integers")
                   .checks;
    if (context->err->kind)
        return term_null(context);
    bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    bool is_untyped = term_type(context, a) == TYPE_NUMBER || term_type(context, b) == TYPE_NUMBER;
    ScalarType type = is_untyped ? TYPE_NUMBER : terms_domain(context, a, shifts ? a : b);
    if (type == TYPE_U64 && !shifts && op != OP_BIT_AND &&
        !(term_is_unsigned(context, a) && term_is_unsigned(context, b)))
        return term_narrowed(context, applied(context, op, TYPE_NUMBER, a, b), TYPE_U64);
    Term result = applied(context, op, type, a, b);
    if (shifts)
        result = term_failing(context, result, compared_with_zero(context, b, NODE_LESS), "the shift is negative");
    if (is_untyped)
        return term_kept_exact(context, result);
    if (op != OP_SHIFT_LEFT || context->integers == INTEGERS_WRAP)
        return result;
    Term back = applied(context, OP_SHIFT_RIGHT, type, result, b);
    return term_failing(context, result, applied(context, OP_UNEQUAL, type, back, a).value,
                        type == TYPE_U64 ? "the result does not fit u64" : PAST_I64);
}

Term term_arithmetic(const BuildContext *context, NodeKind kind, Term a, Term b)
{
    static const Operator ops[] = {
        [NODE_BIT_OR] = OP_BIT_OR,
        [NODE_BIT_XOR] = OP_XOR,
        [NODE_BIT_AND] = OP_BIT_AND,
        [NODE_SHIFT_LEFT] = OP_SHIFT_LEFT,
        [NODE_SHIFT_RIGHT] = OP_SHIFT_RIGHT,
        [NODE_ADD] = OP_ADD,
        [NODE_SUBTRACT] = OP_SUB,
        [NODE_MULTIPLY] = OP_MUL,
        [NODE_DIVIDE] = OP_RATIO,
        [NODE_MODULO] = OP_MOD,
        [NODE_POWER] = OP_POW,
    };
    Operator op = ops[kind];
    bool takes_times = op == OP_ADD || op == OP_SUB;
    a = takes_times ? term_read_time(context, a) : term_quantity(context, a);
    b = takes_times ? term_read_time(context, b) : term_quantity(context, b);
    if (term_type(context, a) == TYPE_STRING || term_type(context, b) == TYPE_STRING)
        return term_refuse(context, "this needs numbers or ISO 8601 times, not text");
    if (context->err->kind || a.is_null || b.is_null)
        return term_null(context);
    if (takes_times)
        return add_or_subtract(context, op, a, b);
    if (op == OP_POW && b.literal && strcmp(b.literal, "2") == 0)
        return term_from(context, applied(context, OP_MUL, TYPE_F64, a, a).value, a, b);
    if (op == OP_RATIO || op == OP_POW)
        return applied(context, op, TYPE_F64, a, b);
    if (op == OP_MUL)
        return calculate(context, op, a, b);
    if (op != OP_MOD)
        return on_bits(context, op, a, b);
    Value is_zero =
        b.literal && strtod(b.literal, NULL) != 0 ? VALUE_FALSE : compared_with_zero(context, b, NODE_EQUAL);
    return term_failing(context, calculate(context, op, a, b), is_zero, "the divisor of % is 0");
}

Term term_multiple(const BuildContext *context, NodeKind kind, Term a, Term step)
{
    Operator op = kind == NODE_FLOOR ? OP_FLOOR : OP_CEIL;
    a = term_read_time(context, a);
    if (term_type(context, a) == TYPE_STRING || term_type(context, step) == TYPE_STRING || step.is_time == VALUE_TRUE)
        return term_refuse(context, "this needs a number or a time, and then a number or a duration");
    if (a.is_null || step.is_null)
        return term_null(context);
    Value is_time = a.is_time;
    bool follows_calendar = step_follows_calendar(context, a, step);
    Term counted = a, counted_step = step;
    bool shares_unit = terms_share_unit(context, &counted, &counted_step),
         is_counted = shares_unit && !follows_calendar;
    if (is_counted) {
        a = counted;
        step = counted_step;
    } else {
        a = term_without_unit(context, a);
        step = exact_beside(context, term_quantity(context, step), a);
    }
    Value is_positive = compared_with_zero(context, step, NODE_GREATER);
    Term result = term_failing(context, term_from(context, a.value, a, step), flag_not(context, is_positive),
                               "the step is not above 0");
    a.checks = result.checks;
    if (follows_calendar)
        return as_time_where(
            context, term_calendar_multiple(context, op, a, step, shares_unit ? counted.unit : UNIT_NONE), is_time);
    ScalarType domain = is_counted ? TYPE_I64 : terms_domain(context, a, step);
    if (domain == TYPE_I64) /* the remainder by a negative step is how far up the next multiple is */
        result = in_i64(context, OP_SUB, a,
                        in_i64(context, OP_MOD, a,
                               op == OP_FLOOR ? step : in_i64(context, OP_SUB, term_number(context, "0"), step)));
    else if (domain == TYPE_F64)
        result = applied(context, op, domain, a, step);
    else if (domain == TYPE_NUMBER)
        result = term_kept_exact(context, applied(context, op, domain, a, step));
    else
        result = term_narrowed(context, applied(context, op, TYPE_NUMBER, a, step),
                               term_type(context, a) == TYPE_U64 ? TYPE_U64 : TYPE_I64);
    return as_time_where(context, result, is_time);
}

static Term of_integer(const BuildContext *context, NodeKind kind, Term a)
{
    bool is_u64 = term_type(context, a) == TYPE_U64;
    if (kind == NODE_NEGATE || (kind == NODE_PLUS && is_u64))
        return calculate(context, kind == NODE_PLUS ? OP_ADD : OP_SUB, term_number(context, "0"), a);
    if (kind == NODE_ABS && !is_u64)
        return term_extreme(context, OP_MAX, a, of_integer(context, NODE_NEGATE, a));
    return is_u64 ? a : term_cast(context, a, TYPE_I64);
}

Term term_function(const BuildContext *context, NodeKind kind, Term a)
{
    if (a.unit && !a.is_time && (kind == NODE_NEGATE || kind == NODE_ABS)) {
        Term negated = add_or_subtract(context, OP_SUB, term_number(context, "0"), a);
        return kind == NODE_ABS ? term_extreme(context, OP_MAX, a, negated) : negated;
    }
    a = term_quantity(context, a);
    if (a.is_null)
        return a;
    if (type_is_integer(term_type(context, a)))
        return of_integer(context, kind, a);
    bool is_exact = term_type(context, a) == TYPE_NUMBER;
    a = term_cast(context, a, is_exact ? TYPE_NUMBER : TYPE_F64);
    if (kind == NODE_PLUS)
        return a;
    if (kind == NODE_FLOOR || kind == NODE_CEIL)
        return applied(context, kind == NODE_FLOOR ? OP_FLOOR : OP_CEIL, term_type(context, a), a,
                       term_number(context, "1"));
    Operator op = kind == NODE_NEGATE ? OP_NEGATE : kind == NODE_ABS ? OP_ABS : OP_ROUND;
    Term result = term_from(context, program_unary(context->program, op, a.value), a, a);
    return is_exact && op == OP_NEGATE ? term_kept_exact(context, result) : result;
}
