#include "formats/text/type_evidence.h"

#include "kernels/text/cell_text.h"
#include "kernels/text/powers_of_ten.h"
#include "kernels/value/number_math.h"

#include <ctype.h>
#include <sys/param.h>

/* A set of types, a bit for each, in order of preference. */
enum { AS_BOOL = 1, AS_I64 = 2, AS_U64 = 4, AS_F64 = 8, AS_DAYS = 16, AS_ANY = (AS_DAYS << (UNIT_COUNT - UNIT_D)) - 1 };

static bool reads_as(NUMBER number, const char *text, const char *end)
{
    NUMBER read;
    return parse_value(TYPE_NUMBER, text, (size_t)(end - text), &read) == PARSE_OK && read.tag != NUMBER_FLOAT &&
           !number_order(read, number);
}

/* Whether the nearest f64 is written as `number` is, at its shortest or with as many decimals. */
static bool survives_f64(NUMBER number)
{
    static const I64 sure_digits = 1000000000000000; /* a decimal of up to 15 digits always does */
    if (number.tag == NUMBER_FLOAT)
        return true;
    if (number_is_integer(number))
        return !number_rounding_loss(number);
    if ((I64)number.bits < sure_digits && (I64)number.bits > -sure_digits)
        return true;
    char text[FIXED_TEXT_MAX];
    F64 rounded = number_to_f64(number);
    return reads_as(number, text, print_value(text, TYPE_F64, &rounded)) ||
           reads_as(number, text, print_fixed(text, TYPE_F64, &rounded, (int)number_trimmed(number).tag));
}

/* 007 is a code, and an integer past 64 bits is one too: as numbers, different ones could be equal. */
static unsigned types_of_number(NumberStyle style, NUMBER number, const char *text, size_t length)
{
    const char *end = text + length, *at = text;
    if (has_leading_zero((STRING){(const U8 *)text, length}))
        return 0;
    while (at < end && !isalpha((unsigned char)*at) && *at != (style.decimal_comma ? ',' : '.'))
        at++;
    unsigned as_float = survives_f64(number) ? AS_F64 : 0;
    if (at < end)
        return as_float;
    if (number.tag == NUMBER_FLOAT)
        return 0;
    return as_float | (number.tag == NUMBER_UNSIGNED ? AS_U64 : (I64)number.bits < 0 ? AS_I64 : AS_I64 | AS_U64);
}

static unsigned types_of_time(NUMBER seconds, bool has_clock)
{
    seconds = number_trimmed(seconds);
    unsigned types = !has_clock && !seconds.tag && (I64)seconds.bits % DAY_SECONDS == 0 ? AS_DAYS : 0;
    I64 count;
    for (TimeUnit unit = UNIT_S; unit < UNIT_COUNT; unit++)
        if (unit_decimals(unit) >= seconds.tag &&
            !__builtin_mul_overflow((I64)seconds.bits, (I64)SMALL_POWERS[unit_decimals(unit) - seconds.tag], &count))
            types |= AS_DAYS << (unit - UNIT_D);
    return types;
}

/* Under %Y%m%d, 20240301 is a time, although it is a number too. */
static unsigned types_of_cell(CellStyle style, const char *text, size_t length)
{
    NUMBER value;
    if (cell_parse_time_in(style.times, text, length, &value) == PARSE_OK)
        return types_of_time(value, memchr(text, ':', length));
    if (cell_parse(style.numbers, TYPE_NUMBER, text, length, &value) == PARSE_OK)
        return types_of_number(style.numbers, value, text, length);
    return cell_parse(style.numbers, TYPE_BOOL, text, length, &value) == PARSE_OK ? AS_BOOL : 0;
}

void evidence_add_cell(TypeEvidence *evidence, CellStyle style, const char *text, size_t length)
{
    evidence->has_value = true;
    if (evidence->ruled_out != AS_ANY)
        evidence->ruled_out |= AS_ANY & ~types_of_cell(style, text, length);
}

void evidence_give_type(TypeEvidence evidence, Leaf *leaf)
{
    unsigned left = evidence.has_value ? AS_ANY & ~evidence.ruled_out : 0, best = left & -left;
    leaf->type = !best             ? TYPE_CHAR
                 : best == AS_BOOL ? TYPE_BOOL
                 : best == AS_U64  ? TYPE_U64
                 : best == AS_F64  ? TYPE_F64
                                   : TYPE_I64;
    leaf->size = best ? (uint32_t)type_size(leaf->type) : MAX(evidence.longest, 1);
    leaf->unit = best >= AS_DAYS ? (TimeUnit)(UNIT_D + __builtin_ctz(best / AS_DAYS)) : UNIT_NONE;
}
