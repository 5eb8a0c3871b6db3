#include "plan/compare.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static Value relate(Program *program, Value a, Relation relation, Value b)
{
    static const Operator ops[] = {
        [IS_EQUAL] = OP_EQUAL,        [IS_UNEQUAL] = OP_UNEQUAL, [IS_LESS] = OP_LESS,
        [IS_AT_MOST] = OP_LESS_EQUAL, [IS_GREATER] = OP_LESS,    [IS_AT_LEAST] = OP_LESS_EQUAL};
    bool turned = relation == IS_GREATER || relation == IS_AT_LEAST;
    return program_binary(program, ops[relation], turned ? b : a, turned ? a : b);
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
static Value relate_integer(Program *program, Value field, Relation relation, const char *number)
{
    ScalarType type = program_type(program, field);
    int bits = type == TYPE_BOOL ? 1 : 8 * (int)type_size(type) - type_is_signed(type);
    long double most = ldexpl(1, bits) - 1, least = type_is_signed(type) ? -most - 1 : 0;
    long double below = whole_number_beside(number, false), above = whole_number_beside(number, true);
    long double bound = relation == IS_LESS || relation == IS_AT_LEAST ? above : below;
    bool in_range = bound >= least && bound <= most;
    if (relation == IS_EQUAL || relation == IS_UNEQUAL) {
        if (!in_range || below != above)
            return relation == IS_UNEQUAL ? VALUE_TRUE : VALUE_FALSE;
    } else if (!in_range) {
        return (relation == IS_LESS || relation == IS_AT_MOST ? bound > most : bound < least) ? VALUE_TRUE
                                                                                              : VALUE_FALSE;
    }
    U64 bytes = bound < 0 ? (U64)(I64)bound : (U64)bound;
    return relate(program, field, relation, program_constant(program, type, &bytes));
}

static ParseResult read_time(Side constant, NUMBER *time)
{
    return constant.kind == SIDE_TEXT ? cell_parse_time(constant.text, strlen(constant.text), time) : PARSE_SYNTAX;
}

static Term compare_with_constant(Planner *planner, FieldList fields, Relation relation, Side constant)
{
    Program *program = planner->program;
    NUMBER time;
    bool is_time = read_time(constant, &time) == PARSE_OK;
    Term field = planner_load(planner, fields,
                              is_time                      ? USE_TIME
                              : constant.kind == SIDE_TEXT ? USE_TEXT
                                                           : USE_NUMBER,
                              0);
    ScalarType type = program_type(program, field.value);
    if (type_is_integer(type))
        return (Term){relate_integer(program, field.value, relation, constant.text), field.present};
    union {
        STRING text;
        NUMBER number;
    } value = {{(const U8 *)constant.text, strlen(constant.text)}};
    if (is_time && type == TYPE_NUMBER)
        value.number = time;
    else if (constant.kind == SIDE_NUMBER)
        parse_value(type, constant.text, value.text.length, &value); /* one that is too large rounds to infinity */
    return (Term){relate(program, field.value, relation, program_constant(program, type, &value)), field.present};
}

/* The narrowest type that holds every value of both. */
static ScalarType common_type(ScalarType a, ScalarType b)
{
    if (a == b)
        return a;
    if (a == TYPE_NUMBER || b == TYPE_NUMBER)
        return TYPE_NUMBER;
    if (type_is_float(a) && type_is_float(b))
        return a == TYPE_F64 || b == TYPE_F64 ? TYPE_F64 : TYPE_F32;
    if (type_is_float(a) || type_is_float(b))
        return type_size(type_is_float(a) ? b : a) == sizeof(I64) ? TYPE_NUMBER : TYPE_F64;
    if (a == TYPE_U64 || b == TYPE_U64)
        return type_is_signed(a) || type_is_signed(b) ? TYPE_NUMBER : TYPE_U64;
    size_t size = MAX(type_size(a) << type_is_unsigned(a), type_size(b) << type_is_unsigned(b));
    return size == 1 ? TYPE_I8 : size == 2 ? TYPE_I16 : size == 4 ? TYPE_I32 : TYPE_I64;
}

static Term compare_as(Planner *planner, FieldList left, Relation relation, FieldList right, FieldUse use)
{
    Program *program = planner->program;
    Term a = planner_load(planner, left, use, 0), b = planner_load(planner, right, use, 0);
    ScalarType type = common_type(program_type(program, a.value), program_type(program, b.value));
    a.value = program_cast(program, a.value, type);
    b.value = program_cast(program, b.value, type);
    return (Term){relate(program, a.value, relation, b.value), planner_and(planner, a.present, b.present)};
}

static Value is_long_integer(Planner *planner, FieldList fields)
{
    return program_unary(planner->program, OP_IS_LOST, planner_load(planner, fields, USE_NUMBER_IF_ANY, 0).value);
}

static Term compare_fields(Planner *planner, FieldList left, Relation relation, FieldList right)
{
    ScalarType a = planner->fields[left.items[0]].type, b = planner->fields[right.items[0]].type;
    if (a != TYPE_NUMBER || b != TYPE_NUMBER || (relation != IS_EQUAL && relation != IS_UNEQUAL))
        return compare_as(planner, left, relation, right, type_is_text(a) || type_is_text(b) ? USE_TEXT : USE_NUMBER);
    Term numbers = compare_as(planner, left, relation, right, USE_NUMBER_IF_ANY);
    Term texts = compare_as(planner, left, relation, right, USE_TEXT);
    /* Two integers past 64 bits are most likely ids, which rounding must not make equal. */
    Value both_long = planner_and(planner, is_long_integer(planner, left), is_long_integer(planner, right));
    Value by_value = planner_and(planner, numbers.present, planner_not(planner, both_long));
    return (Term){program_select(planner->program, by_value, numbers.value, texts.value), texts.present};
}

static bool check_kinds(const Planner *planner, FieldList left, FieldList right, Side constant, Error *err)
{
    Leaf a = planner->fields[left.items[0]];
    Leaf b = right.count ? planner->fields[right.items[0]]
                         : (Leaf){.name = constant.text, .type = constant.kind == SIDE_TEXT ? TYPE_STRING : TYPE_F64};
    NUMBER time;
    if (a.type == TYPE_NUMBER && read_time(constant, &time) == PARSE_RANGE)
        return fail(err, ERROR_USAGE, "%s is too fine a time to hold exactly; drop some decimals", quoted(b.name).text);
    bool is_text = type_is_text(b.type);
    return a.type == TYPE_NUMBER || b.type == TYPE_NUMBER || type_is_text(a.type) == is_text ||
           fail(err, ERROR_USAGE, "column %s is %s and cannot be compared with the %s %s%s", quoted(a.name).text,
                is_text ? "a number" : "text", is_text ? "text" : "number", right.count ? "in column " : "",
                quoted(b.name).text);
}

static bool find_side(Planner *planner, Side side, FieldList *fields, Error *err)
{
    return side.kind != SIDE_FIELD || planner_find(planner, (NameList){&side.text, 1}, fields, NULL, err);
}

/* An array of one element is still an array. */
static bool is_array(const Planner *planner, Side side, FieldList fields)
{
    size_t leaf;
    return fields.count && field_find_leaf(&planner->index, side.text, &leaf) != FIELD_FOUND;
}

bool plan_compare(Planner *planner, const Comparison *comparison, Error *err)
{
    FieldList left = {0}, right = {0};
    if (!find_side(planner, comparison->left, &left, err))
        return false;
    if (!find_side(planner, comparison->right, &right, err)) {
        error_append(err, "; text goes in double quotes");
        return false;
    }
    if (left.count > 1 && right.count > 1 && left.count != right.count)
        return fail(err, ERROR_USAGE, "%s has %zu elements, but %s has %zu", quoted(comparison->left.text).text,
                    left.count, quoted(comparison->right.text).text, right.count);
    bool has_elements = is_array(planner, comparison->left, left) || is_array(planner, comparison->right, right);
    planner->result_count = MAX(left.count, right.count);
    planner->results = ARENA_NEW(planner->arena, Result, planner->result_count);
    Groups groups = planner_group(planner, &left, right.count ? &right : NULL);
    for (const FieldList *places = groups.groups; groups.count--; places++) {
        FieldList a = planner_pick(planner, left, *places),
                  b = right.count ? planner_pick(planner, right, *places) : right;
        if (!check_kinds(planner, a, b, comparison->right, err))
            return false;
        Term term = b.count ? compare_fields(planner, a, comparison->relation, b)
                            : compare_with_constant(planner, a, comparison->relation, comparison->right);
        for (uint32_t i = 0; i < places->count; i++)
            planner->results[places->items[i]] = (Result){
                .name = has_elements ? arena_printf(planner->arena, "match[%zu]", places->items[i]) : "match",
                .term = term,
                .element = i,
                .type = TYPE_BOOL,
                .size = 1,
                .field = NO_FIELD,
                .is_flag = true,
            };
    }
    plan_filter(planner);
    return true;
}
