/* Comparing terms, and choosing between them. */
#include "expression/term.h"

#include <fenv.h>
#include <stdlib.h>

static Value relate(Program *program, Value a, NodeKind relation, Value b)
{
    static const Operator ops[] = {OP_EQUAL, OP_UNEQUAL, OP_LESS, OP_LESS_EQUAL, OP_LESS, OP_LESS_EQUAL};
    bool turned = relation == NODE_GREATER || relation == NODE_AT_LEAST;
    return program_binary(program, ops[relation - NODE_EQUAL], turned ? b : a, turned ? a : b);
}

/* A long double holds every 64-bit integer, so rounding towards the integer wanted loses nothing. */
static long double whole_number_beside(const char *number, bool upward)
{
    fesetround(upward ? FE_UPWARD : FE_DOWNWARD);
    long double value = strtold(number, NULL);
    fesetround(FE_TONEAREST);
    return upward ? ceill(value) : floorl(value);
}

/* Moves the constant into the field's own type: x < 2.5 is x < 3, and a u8 is always below 300. */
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

static Term compare_with_literal(const Site *site, Term term, NodeKind relation, Term constant)
{
    const char *literal = constant.literal;
    if (term.unit > UNIT_S && !strpbrk(literal, "eEnN"))
        literal = arena_printf(site->program->arena, "%se%u", literal, unit_decimals(term.unit));
    else if (term.unit != UNIT_S)
        term = term_plain(site, term);
    ScalarType type = term_type(site, term);
    Value flags = type_is_integer(type)
                      ? relate_integer(site->program, term_narrowest(site, term), relation, literal)
                      : relate(site->program, term.value, relation, term_cast(site, constant, type).value);
    return term_from(site, flags, term, constant);
}

static Term forbid_time_beside_number(const Site *site, Term result, Term a, Term b)
{
    return term_forbidding(site, result, program_binary(site->program, OP_DIFFERS, a.is_time, b.is_time),
                           "one side is a time, and the other a number; a time is written \"2024-03-01T12:00:00Z\"");
}

static Term compare_values(const Site *site, NodeKind relation, Term a, Term b)
{
    static const NodeKind turned[] = {NODE_EQUAL, NODE_UNEQUAL, NODE_GREATER, NODE_AT_LEAST, NODE_LESS, NODE_AT_MOST};
    Program *program = site->program;
    if (term_type(site, a) == TYPE_STRING)
        return term_from(site, relate(program, a.value, relation, b.value), a, b);
    if (b.literal)
        return compare_with_literal(site, a, relation, b);
    if (a.literal)
        return compare_with_literal(site, b, turned[relation - NODE_EQUAL], a);
    if (a.unit != b.unit) {
        a = term_plain(site, a);
        b = term_plain(site, b);
    }
    Value left = term_narrowest(site, a), right = term_narrowest(site, b);
    ScalarType type = type_for_both(program_type(program, left), program_type(program, right));
    left = program_cast(program, left, type);
    return term_from(site, relate(program, left, relation, program_cast(program, right, type)), a, b);
}

Term term_compare(const Site *site, NodeKind relation, Term a, Term b)
{
    if (!terms_are_alike(site, &a, &b) || a.is_null || b.is_null)
        return term_from(site, VALUE_FALSE, a, b);
    return forbid_time_beside_number(site, compare_values(site, relation, a, b), a, b);
}

/* Where the term alone gives the answer: a false one for `and`, a true one for `or`. */
static Value decides(const Site *site, NodeKind connective, Term term)
{
    return site_and(site, term.present, connective == NODE_AND ? site_not(site, term.value) : term.value);
}

Term term_connect(const Site *site, NodeKind connective, Term a, Term b)
{
    Value left_decides = decides(site, connective, a),
          decided = site_or(site, left_decides, decides(site, connective, b));
    Term result = term_of(connective == NODE_AND ? site_not(site, decided) : decided);
    result.present = site_or(site, site_and(site, a.present, b.present), decided);
    if (result.present == VALUE_TRUE) /* the same, in one step */
        result.value = program_binary(site->program, connective == NODE_AND ? OP_AND : OP_OR, a.value, b.value);
    result.hazards = hazards_join(site, a.hazards, b.hazards, site_not(site, left_decides));
    return result;
}

/* Gives two numbers or times one type. Returns whether they are NUMBERs only on the way to an i64. */
static bool unify(const Site *site, Term *a, Term *b)
{
    if (terms_share_unit(site, a, b))
        return false;
    *a = term_plain(site, *a);
    *b = term_plain(site, *b);
    ScalarType type = terms_domain(site, *a, *b);
    bool mixes_signs = type == TYPE_U64 && !(term_is_unsigned(site, *a) && term_is_unsigned(site, *b));
    *a = term_cast(site, *a, mixes_signs ? TYPE_NUMBER : type);
    *b = term_cast(site, *b, mixes_signs ? TYPE_NUMBER : type);
    return mixes_signs;
}

/* NULL unless both texts can be read as times. */
static const Term *choice_of_times(const Site *site, Value flag, Term chosen, Term other)
{
    Site trial = *site;
    trial.err = &(Error){0}; /* text that is too fine a time is still text */
    chosen = term_read_time(&trial, chosen);
    other = term_read_time(&trial, other);
    if (!chosen.is_time || !other.is_time)
        return NULL;
    Term *time = ARENA_NEW(site->program->arena, Term, 1);
    *time = term_select(site, flag, chosen, other);
    return time;
}

Term term_choose(const Site *site, Value flag, Term chosen, Term other)
{
    if (!terms_are_alike(site, &chosen, &other))
        return term_null(site);
    if (chosen.is_null || other.is_null)
        return term_select(site, flag, chosen, other);
    if (chosen.is_time <= VALUE_TRUE && other.is_time <= VALUE_TRUE)
        forbid_time_beside_number(site, chosen, chosen, other);
    bool is_alike = term_type(site, chosen) == term_type(site, other) && chosen.unit == other.unit &&
                    !(chosen.is_time && chosen.literal);
    bool narrows = !is_alike && unify(site, &chosen, &other);
    Term either = term_select(site, flag, chosen, other);
    if (term_type(site, either) == TYPE_STRING)
        either.as_time = choice_of_times(site, flag, chosen, other);
    return narrows ? term_narrowed(site, either, TYPE_I64) : either;
}

Term term_extreme(const Site *site, Operator op, Term a, Term b)
{
    Program *program = site->program;
    if (terms_are_alike(site, &a, &b) && (term_type(site, a) == TYPE_STRING || term_type(site, b) == TYPE_STRING))
        term_refuse(site, "this needs numbers or times, not text");
    if (site->err->kind || a.is_null || b.is_null)
        return term_null(site);
    bool narrows = unify(site, &a, &b);
    Value left = term_narrowest(site, a), right = term_narrowest(site, b);
    ScalarType type = type_for_both(program_type(program, left), program_type(program, right));
    left = program_cast(program, left, type);
    Value best = program_binary(program, op, left, program_cast(program, right, type));
    Term result = term_from(site, program_cast(program, best, term_type(site, a)), a, b);
    result.unit = a.unit;
    result.is_time = b.is_time <= VALUE_TRUE ? b.is_time : a.is_time;
    result = forbid_time_beside_number(site, result, a, b);
    return narrows ? term_narrowed(site, result, TYPE_I64) : result;
}
