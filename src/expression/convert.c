/* Converts terms from one type or unit to another. */
#include "expression/term.h"

#include "expression/calendar.h"
#include "expression/words.h"
#include "kernels/text/cell_text.h"
#include "kernels/value/number_functions.h"
#include "number/local_time.h"

#include <sys/param.h>

static Value integer(const BuildContext *context, I64 value)
{
    return program_constant(context->program, TYPE_I64, &value);
}

static NUMBER literal_number(Term term)
{
    NUMBER number;
    parse_value(TYPE_NUMBER, term.literal, strlen(term.literal), &number);
    return number;
}

Term term_quantity(const BuildContext *context, Term term)
{
    if (term_type(context, term) == TYPE_STRING)
        return term_refuse(context, "this needs a number, not text");
    term = term_forbidding(context, term, term.is_time,
                           "this needs a number, not a time; subtract another time to get seconds");
    term.is_time = VALUE_FALSE;
    return term_without_unit(context, term);
}

Term term_truth(const BuildContext *context, Term term)
{
    if (term_type(context, term) == TYPE_BOOL)
        return term;
    if (term_type(context, term) == TYPE_STRING || term.is_time == VALUE_TRUE)
        term = term_refuse(context, "this needs a condition, not %s", term.is_time ? "a time" : "text");
    term = term_quantity(context, term);
    Value value = term_narrowest(context, term);
    Value zero = program_constant(context->program, program_type(context->program, value), NULL);
    return term_from(context, program_binary(context->program, OP_UNEQUAL, value, zero), term, term);
}

Term term_without_unit(const BuildContext *context, Term term)
{
    if (!term.unit)
        return term;
    term = term_in_unit(context, term, MAX(term.unit, UNIT_S));
    term.value =
        program_binary(context->program, OP_TO_SECONDS, term.value, integer(context, unit_decimals(term.unit)));
    term.unit = UNIT_NONE;
    return term;
}

Term term_cast(const BuildContext *context, Term term, ScalarType type)
{
    term = term_without_unit(context, term);
    U64 bytes[2];
    bool is_read_again = term.literal && (type == TYPE_NUMBER || type_is_float(type));
    if (is_read_again)
        parse_value(type, term.literal, strlen(term.literal), bytes);
    term.value = is_read_again ? program_constant(context->program, type, bytes)
                               : program_cast(context->program, term.value, type);
    return term;
}

Term term_as_f64(const BuildContext *context, Term term)
{
    return term_cast(context, term_quantity(context, term), TYPE_F64);
}

Term term_narrowed(const BuildContext *context, Term term, ScalarType type)
{
    term.value = program_unary(context->program, OP_TRIM, term.value);
    Value fits = program_unary(context->program, type == TYPE_U64 ? OP_FITS_U64 : OP_FITS_I64, term.value);
    term = term_failing(context, term, flag_not(context, fits),
                        type == TYPE_U64 ? "the result does not fit u64" : "the result does not fit i64");
    term.value = program_cast(context->program, term.value, type);
    term.literal = NULL;
    return term;
}

Term term_index(const BuildContext *context, Term index, size_t extent)
{
    Program *program = context->program;
    index = term_quantity(context, index);
    if (program->instructions[index.value].width > 1)
        return term_refuse(context, "an index must be a single value");
    Value is_whole = VALUE_TRUE;
    if (!type_is_integer(term_type(context, index))) {
        Value decimals = program_constant(program, TYPE_NUMBER, NULL),
              number = term_cast(context, index, TYPE_NUMBER).value;
        index.value = program_unary(program, OP_TRIM, program_binary(program, OP_TO_DECIMAL, number, decimals));
        is_whole = flag_and(context, program_binary(program, OP_EQUAL, index.value, number),
                            program_unary(program, OP_FITS_I64, index.value));
    }
    index.value = program_cast(program, index.value, TYPE_I64);
    Value is_within = program_binary(program, OP_LESS, program_cast(program, index.value, TYPE_U64),
                                     program_constant(program, TYPE_U64, &(U64){extent}));
    return term_failing(
        context, index, flag_not(context, flag_and(context, is_whole, is_within)),
        arena_printf(program->arena, "the index is out of range: it must be a whole number from 0 to %zu", extent - 1));
}

Term term_kept_exact(const BuildContext *context, Term term)
{
    return term_failing(context, term, program_unary(context->program, OP_IS_LOST, term.value),
                        "the result cannot be exact in 64 bits; to round it, declare the column f64 with -t");
}

Term term_in_unit(const BuildContext *context, Term term, TimeUnit unit)
{
    Program *program = context->program;
    if (term.unit == UNIT_D && term.is_time && program->zone)
        term = term_start_of_date(context, term);
    NUMBER decimals = number_make(unit_decimals(unit), 0),
           ticks = term.literal ? number_in_ticks(literal_number(term), decimals.bits) : decimals;
    Value failed = VALUE_FALSE;
    if (term.literal && ticks.tag == 0) {
        term.value = integer(context, (I64)ticks.bits);
    } else if (term_type(context, term) == TYPE_NUMBER) {
        Value exact =
            program_binary(program, OP_TO_TICKS, term.value, program_constant(program, TYPE_NUMBER, &decimals));
        failed = flag_not(context, program_unary(program, OP_FITS_I64, exact));
        term.value = program_cast(program, exact, TYPE_I64);
    } else {
        I64 factor =
            (I64)power_of_ten(decimals.bits - unit_decimals(term.unit)) * (term.unit == UNIT_D ? DAY_SECONDS : 1);
        bool is_u64 = term_type(context, term) == TYPE_U64;
        Value count = term.value = program_cast(program, term.value, TYPE_I64);
        failed = is_u64 ? program_binary(program, OP_LESS, count, integer(context, 0)) : VALUE_FALSE;
        if (factor > 1) {
            failed =
                flag_or(context, failed, program_binary(program, OP_MUL_OVERFLOWS, count, integer(context, factor)));
            term.value = program_binary(program, OP_MUL, count, integer(context, factor));
        }
    }
    term.unit = unit;
    term.literal = NULL;
    return term_failing(context, term, failed,
                        arena_printf(program->arena, "the result does not fit timestamp(%s)", unit_name(unit)));
}

/* The coarsest unit, a second at most, that the term is a whole count of; UNIT_NONE if that depends on the row. */
static TimeUnit unit_of(const BuildContext *context, Term term)
{
    if (term.unit || type_is_integer(term_type(context, term)))
        return MAX(term.unit, UNIT_S);
    for (TimeUnit unit = UNIT_S; term.literal && unit < UNIT_COUNT; unit++)
        if (number_whole(literal_number(term)).tag <= unit_decimals(unit))
            return unit;
    return UNIT_NONE;
}

bool terms_share_unit(const BuildContext *context, Term *a, Term *b)
{
    bool are_quoted_times = a->literal && b->literal && a->is_time && b->is_time;
    if (!(a->unit || b->unit || are_quoted_times) || !unit_of(context, *a) || !unit_of(context, *b))
        return false;
    TimeUnit finer = MAX(unit_of(context, *a), unit_of(context, *b));
    *a = term_in_unit(context, *a, finer);
    *b = term_in_unit(context, *b, finer);
    return true;
}

Term term_read_time(const BuildContext *context, Term term)
{
    if (term.as_time) {
        Term time = *term.as_time;
        time.checks = checks_merge(context, term.checks, time.checks, VALUE_TRUE);
        return time;
    }
    if (!term.literal || term_type(context, term) != TYPE_STRING)
        return term;
    STRING text = without_blanks(text_between(term.literal, term.literal + strlen(term.literal)));
    NUMBER seconds;
    TimeStyle style = {.zone = context->program->zone};
    ParseResult result =
        parse_local_time(style, (const char *)text.bytes, text.length, UNIT_NONE, &seconds, &(BOOL){0});
    if (result == PARSE_SKIPPED_TIME)
        return term_refuse_skipped_time(context, term.literal);
    if (result == PARSE_RANGE)
        return term_refuse(context, "%s is too fine a time to hold exactly; drop some decimals",
                           quoted(term.literal).text);
    if (result != PARSE_OK)
        return term;
    Term time = term_cast(context, term_number(context, word_of_number(context->program->arena, seconds)), TYPE_NUMBER);
    time.is_time = VALUE_TRUE;
    return time;
}

bool terms_make_comparable(const BuildContext *context, Term *a, Term *b)
{
    if (b->is_time != VALUE_FALSE)
        *a = term_read_time(context, *a);
    if (a->is_time != VALUE_FALSE)
        *b = term_read_time(context, *b);
    bool a_is_text = term_type(context, *a) == TYPE_STRING;
    if (a_is_text == (term_type(context, *b) == TYPE_STRING) || a->is_null || b->is_null)
        return true;
    Term text = a_is_text ? *a : *b, other = a_is_text ? *b : *a;
    if (text.literal && other.is_time == VALUE_TRUE)
        term_refuse(context, "%s is not an ISO 8601 time, such as \"2024-03-01T12:00:00Z\"", quoted(text.literal).text);
    else
        term_refuse(context, "one side is text, and the other a %s", other.is_time == VALUE_TRUE ? "time" : "number");
    return false;
}

Value term_narrowest(const BuildContext *context, Term term)
{
    Program *program = context->program;
    const Instruction *source = &program->instructions[term.value];
    if (source->kind == INSTRUCTION_CONSTANT && source->type == TYPE_I64 && source->width == 1) {
        I64 value = (I64)source->constant[0];
        ScalarType type = value == (I8)value    ? TYPE_I8
                          : value == (I16)value ? TYPE_I16
                          : value == (I32)value ? TYPE_I32
                                                : TYPE_I64;
        return program_constant(program, type, &value);
    }
    while (source->kind == INSTRUCTION_APPLY && source->operation->op == OP_CAST && type_is_signed(source->type) &&
           type_is_integer(source->operation->operand) && type_size(source->operation->operand) < sizeof(I64))
        source = &program->instructions[source->args[0]];
    return (Value)(source - program->instructions);
}

ScalarType type_for_both(ScalarType a, ScalarType b)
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

ScalarType terms_domain(const BuildContext *context, Term a, Term b)
{
    ScalarType left = term_type(context, a), right = term_type(context, b);
    if ((left == TYPE_NUMBER && (!a.is_constant || b.is_constant)) ||
        (right == TYPE_NUMBER && (!b.is_constant || a.is_constant)) || a.is_time || b.is_time)
        return TYPE_NUMBER;
    if (!type_is_integer(left) || !type_is_integer(right))
        return TYPE_F64;
    return left == TYPE_U64 || right == TYPE_U64 ? TYPE_U64 : TYPE_I64;
}

bool term_is_unsigned(const BuildContext *context, Term term)
{
    ScalarType type = term_type(context, term);
    return type_is_integer(type) && (!type_is_signed(type) || (term.literal && *term.literal != '-'));
}
