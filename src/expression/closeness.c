/* Tests on floats: whether one is NaN, and how near two are. */
#include "expression/term.h"

static Value nan_flag(const BuildContext *context, Term term)
{
    return flag_not(context, term_has_value(context, term_of(term.value)));
}

Term term_is_nan(const BuildContext *context, const Term *arguments)
{
    Term a = term_quantity(context, arguments[0]);
    return term_from(context, nan_flag(context, a), a, a);
}

static Term tolerance(const BuildContext *context, const Term *arguments, size_t index, const char *unless_given)
{
    return term_as_f64(context,
                       index < context->node->arg_count ? arguments[index] : term_number(context, unless_given));
}

/* As in NumPy: |a - b| <= atol + rtol * |b| where b is finite, or a == b. */
Term term_is_close(const BuildContext *context, const Term *arguments)
{
    Program *program = context->program;
    Term a = term_as_f64(context, arguments[0]), b = term_as_f64(context, arguments[1]);
    Term relative = tolerance(context, arguments, 2, "1e-5"), absolute = tolerance(context, arguments, 3, "1e-8");
    Value size = program_unary(program, OP_ABS, b.value);
    Term allowed = term_from(
        context, program_binary(program, OP_ADD, absolute.value, program_binary(program, OP_MUL, relative.value, size)),
        relative, absolute);
    Value gap = program_unary(program, OP_ABS, program_binary(program, OP_SUB, a.value, b.value));
    Value is_finite = program_binary(program, OP_LESS, size, program_constant(program, TYPE_F64, &(F64){INFINITY}));
    Value is_within = flag_and(context, flag_and(context, allowed.present, is_finite),
                               program_binary(program, OP_LESS_EQUAL, gap, allowed.value));
    Value is_same = flag_not(context, program_binary(program, OP_DIFFERS, a.value, b.value));
    Term both = term_from(context, flag_or(context, is_same, is_within), a, b);
    Value neither = flag_not(context, flag_or(context, a.present, b.present));
    return (Term){program_select(program, both.present, both.value, neither), VALUE_TRUE,
                  .checks = checks_merge(context, both.checks, allowed.checks, VALUE_TRUE)};
}

/* The float type that two terms are counted in: the one that they have, the wider of two, or else f64. */
static ScalarType float_type_of(const BuildContext *context, Term a, Term b)
{
    ScalarType left = term_type(context, a), right = term_type(context, b);
    if (type_is_float(left) && type_is_float(right))
        return type_for_both(left, right);
    return type_is_float(left) ? left : type_is_float(right) ? right : TYPE_F64;
}

static Term as_float(const BuildContext *context, Term term, ScalarType type)
{
    bool is_direct = term.literal || type_is_float(term_type(context, term));
    return term_cast(context, is_direct ? term : term_cast(context, term, TYPE_F64), type);
}

Term term_ulps(const BuildContext *context, const Term *arguments)
{
    Program *program = context->program;
    Term a = term_quantity(context, arguments[0]), b = term_quantity(context, arguments[1]);
    ScalarType type = float_type_of(context, a, b);
    a = as_float(context, a, type);
    b = as_float(context, b, type);
    Value a_is_nan = nan_flag(context, a), b_is_nan = nan_flag(context, b);
    Value beside_nan =
        program_select(program, flag_and(context, a_is_nan, b_is_nan), program_constant(program, TYPE_U64, NULL),
                       program_constant(program, TYPE_U64, &(U64){UINT64_MAX}));
    return term_from(context,
                     program_select(program, flag_or(context, a_is_nan, b_is_nan), beside_nan,
                                    program_binary(program, OP_ULPS, a.value, b.value)),
                     a, b);
}
