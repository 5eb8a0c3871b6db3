/* Comparing terms, and choosing between them. */
#include "expression/term.h"

#include <fenv.h>
#include <stdlib.h>

static Value relate(Program *program, Value a, NodeKind relation, Value b)
{
    static const Operator ops[] = {
        [NODE_EQUAL] = OP_EQUAL,        [NODE_UNEQUAL] = OP_UNEQUAL, [NODE_LESS] = OP_LESS,
        [NODE_AT_MOST] = OP_LESS_EQUAL, [NODE_GREATER] = OP_LESS,    [NODE_AT_LEAST] = OP_LESS_EQUAL,
    };
    bool turned = relation == NODE_GREATER || relation == NODE_AT_LEAST;
    return program_binary(program, ops[relation], turned ? b : a, turned ? a : b);
}

/* The floor of `number`, or its ceiling if `upward`. A long double holds every 64-bit integer, so parsing with that
 * rounding loses nothing. */
static long double whole_number_beside(const char *number, bool upward)
{
    fesetround(upward ? FE_UPWARD : FE_DOWNWARD);
    long double value = strtold(number, NULL);
    fesetround(FE_TONEAREST);
    return upward ? ceill(value) : floorl(value);
}

/* Compares an integer with a constant in the integer's own type: x < 2.5 is x < 3, and a u8 is always below 300. */
static Value relate_integer(Program *program, Value field, NodeKind relation, const char *number)
{
    ScalarType type = program_type(program, field);
    int bits = type == TYPE_BOOL ? 1 : 8 * (int)type_size(type) - type_is_signed(type);
    long double most = ldexpl(1, bits) - 1, least = type_is_signed(type) ? -most - 1 : 0;
    long double below = whole_number_beside(number, false), above = whole_number_beside(number, true);
    long double bound = relation == NODE_LESS || relation == NODE_AT_LEAST ? above : below;
    bool in_range = bound >= least && bound <= most;
    if (relation == NODE_EQUAL || relation == NODE_UNEQUAL) {
        if (!in_range || below != above)
            return relation == NODE_UNEQUAL ? VALUE_TRUE : VALUE_FALSE;
    } else if (!in_range) {
        return (relation == NODE_LESS || relation == NODE_AT_MOST ? bound > most : bound < least) ? VALUE_TRUE
                                                                                                  : VALUE_FALSE;
    }
    U64 bytes = bound < 0 ? (U64)(I64)bound : (U64)bound;
    return relate(program, field, relation, program_constant(program, type, &bytes));
}

static Term compare_with_literal(const BuildContext *context, Term term, NodeKind relation, Term constant)
{
    const char *literal = constant.literal;
    if (term.unit > UNIT_S && !strpbrk(literal, "eEnN"))
        literal = arena_printf(context->program->arena, "%se%u", literal, unit_decimals(term.unit));
    else if (term.unit != UNIT_S)
        term = term_without_unit(context, term);
    ScalarType type = term_type(context, term);
    Value flags = type_is_integer(type)
                      ? relate_integer(context->program, term_narrowest(context, term), relation, literal)
                      : relate(context->program, term.value, relation, term_cast(context, constant, type).value);
    return term_from(context, flags, term, constant);
}

static Term forbid_time_beside_number(const BuildContext *context, Term result, Term a, Term b)
{
    return term_forbidding(context, result, program_binary(context->program, OP_DIFFERS, a.is_time, b.is_time),
                           "one side is a time, and the other a number; a time is written \"2024-03-01T12:00:00Z\"");
}

static Term compare_values(const BuildContext *context, NodeKind relation, Term a, Term b)
{
    static const NodeKind turned[] = {
        [NODE_EQUAL] = NODE_EQUAL,      [NODE_UNEQUAL] = NODE_UNEQUAL, [NODE_LESS] = NODE_GREATER,
        [NODE_AT_MOST] = NODE_AT_LEAST, [NODE_GREATER] = NODE_LESS,    [NODE_AT_LEAST] = NODE_AT_MOST,
    };
    Program *program = context->program;
    if (term_type(context, a) == TYPE_STRING)
        return term_from(context, relate(program, a.value, relation, b.value), a, b);
    if (b.literal)
        return compare_with_literal(context, a, relation, b);
    if (a.literal)
        return compare_with_literal(context, b, turned[relation], a);
    if (a.unit != b.unit) {
        a = term_without_unit(context, a);
        b = term_without_unit(context, b);
    }
    Value left = term_narrowest(context, a), right = term_narrowest(context, b);
    ScalarType type = type_for_both(program_type(program, left), program_type(program, right));
    left = program_cast(program, left, type);
    return term_from(context, relate(program, left, relation, program_cast(program, right, type)), a, b);
}

Term term_compare(const BuildContext *context, NodeKind relation, Term a, Term b)
{
    if (!terms_make_comparable(context, &a, &b) || a.is_null || b.is_null)
        return term_from(context, VALUE_FALSE, a, b);
    return forbid_time_beside_number(context, compare_values(context, relation, a, b), a, b);
}

/* True where the term alone decides the answer: where it is false for `and`, or true for `or`. */
static Value decides(const BuildContext *context, NodeKind connective, Term term)
{
    return flag_and(context, term.present, connective == NODE_AND ? flag_not(context, term.value) : term.value);
}

Term term_connect(const BuildContext *context, NodeKind connective, Term a, Term b)
{
    Value left_decides = decides(context, connective, a),
          decided = flag_or(context, left_decides, decides(context, connective, b));
    Term result = term_of(connective == NODE_AND ? flag_not(context, decided) : decided);
    result.present = flag_or(context, flag_and(context, a.present, b.present), decided);
    if (result.present == VALUE_TRUE) /* with nothing missing, one step gives the same value */
        result.value = program_binary(context->program, connective == NODE_AND ? OP_AND : OP_OR, a.value, b.value);
    result.checks = checks_merge(context, a.checks, b.checks, flag_not(context, left_decides));
    return result;
}

/* Gives two numbers or times one type. Returns true if they mix u64 with a signed type: they become NUMBERs, and the
 * caller narrows the result to i64. */
static bool unify(const BuildContext *context, Term *a, Term *b)
{
    if (terms_share_unit(context, a, b))
        return false;
    *a = term_without_unit(context, *a);
    *b = term_without_unit(context, *b);
    ScalarType type = terms_domain(context, *a, *b);
    bool mixes_signs = type == TYPE_U64 && !(term_is_unsigned(context, *a) && term_is_unsigned(context, *b));
    *a = term_cast(context, *a, mixes_signs ? TYPE_NUMBER : type);
    *b = term_cast(context, *b, mixes_signs ? TYPE_NUMBER : type);
    return mixes_signs;
}

/* The selection between two texts, read as times. NULL unless both can be. */
static const Term *choice_of_times(const BuildContext *context, Value flag, Term chosen, Term other)
{
    BuildContext trial = *context;
    trial.err = &(Error){0}; /* text that is too fine a time is still text */
    chosen = term_read_time(&trial, chosen);
    other = term_read_time(&trial, other);
    if (!chosen.is_time || !other.is_time)
        return NULL;
    Term *time = ARENA_NEW(context->program->arena, Term, 1);
    *time = term_select(context, flag, chosen, other);
    return time;
}

Term term_choose(const BuildContext *context, Value flag, Term chosen, Term other)
{
    if (!terms_make_comparable(context, &chosen, &other))
        return term_null(context);
    if (chosen.is_null || other.is_null)
        return term_select(context, flag, chosen, other);
    if (chosen.is_time <= VALUE_TRUE && other.is_time <= VALUE_TRUE)
        forbid_time_beside_number(context, chosen, chosen, other);
    bool has_same_type = term_type(context, chosen) == term_type(context, other) && chosen.unit == other.unit &&
                         !(chosen.is_time && chosen.literal);
    bool narrows = !has_same_type && unify(context, &chosen, &other);
    Term either = term_select(context, flag, chosen, other);
    if (term_type(context, either) == TYPE_STRING)
        either.as_time = choice_of_times(context, flag, chosen, other);
    return narrows ? term_narrowed(context, either, TYPE_I64) : either;
}

Term term_extreme(const BuildContext *context, Operator op, Term a, Term b)
{
    Program *program = context->program;
    if (terms_make_comparable(context, &a, &b) &&
        (term_type(context, a) == TYPE_STRING || term_type(context, b) == TYPE_STRING))
        term_refuse(context, "this needs numbers or times, not text");
    if (context->err->kind || a.is_null || b.is_null)
        return term_null(context);
    bool narrows = unify(context, &a, &b);
    Value left = term_narrowest(context, a), right = term_narrowest(context, b);
    ScalarType type = type_for_both(program_type(program, left), program_type(program, right));
    left = program_cast(program, left, type);
    Value best = program_binary(program, op, left, program_cast(program, right, type));
    Term result = term_from(context, program_cast(program, best, term_type(context, a)), a, b);
    result.unit = a.unit;
    result.is_time = b.is_time <= VALUE_TRUE ? b.is_time : a.is_time;
    result = forbid_time_beside_number(context, result, a, b);
    return narrows ? term_narrowed(context, result, TYPE_I64) : result;
}
