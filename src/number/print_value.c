#include "number/number_text.h"

#include <math.h>
#include <stdio.h>

#include "half.h"
#include "print_number.h"

/* Reads a value that may be unaligned. */
#define LOAD(Type, address) (*(Type *)memcpy(&(Type){0}, address, sizeof(Type)))

/* Flattened, so that each float's format is a constant in its own copy of the code. */
__attribute__((flatten)) char *print_value(char *out, ScalarType type, const void *value)
{
    switch (type) {
    case TYPE_BOOL:
        *out = LOAD(BOOL, value) ? '1' : '0';
        return out + 1;
    case TYPE_U8:
        return print_unsigned(out, LOAD(U8, value));
    case TYPE_U16:
        return print_unsigned(out, LOAD(U16, value));
    case TYPE_U32:
        return print_unsigned(out, LOAD(U32, value));
    case TYPE_U64:
        return print_unsigned(out, LOAD(U64, value));
    case TYPE_I8:
        return print_signed(out, LOAD(I8, value));
    case TYPE_I16:
        return print_signed(out, LOAD(I16, value));
    case TYPE_I32:
        return print_signed(out, LOAD(I32, value));
    case TYPE_I64:
        return print_signed(out, LOAD(I64, value));
    case TYPE_F16:
        return print_float(out, F16_FORMAT, LOAD(U16, value));
    case TYPE_BF16:
        return print_float(out, BF16_FORMAT, LOAD(U16, value));
    case TYPE_F32:
        return print_float(out, F32_FORMAT, LOAD(U32, value));
    case TYPE_F64:
        return print_float(out, F64_FORMAT, LOAD(U64, value));
    case TYPE_NUMBER:
        return print_number(out, LOAD(NUMBER, value));
    default:
        return out;
    }
}

/* Sets `digits` to magnitude * 10^decimals, rounded to nearest even. False if that needs wider integers. */
static bool round_to_places(F64 magnitude, int decimals, U64 *digits)
{
    BinaryFloat value = float_unpack(F64_FORMAT, f64_bits(magnitude));
    if (decimals > SMALL_POWER_MAX || value.exponent >= 0)
        return false;
    int shift = -value.exponent < 127 ? -value.exponent : 127; /* by then nothing is left of 53 + 64 bits */
    U128 scaled = (U128)value.significand * SMALL_POWERS[decimals];
    U128 rounded = (scaled + ((U128)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    *digits = (U64)rounded;
    return rounded <= UINT64_MAX;
}

static char *print_fixed_float(char *out, F64 value, int decimals)
{
    if (!isfinite(value))
        return print_float(out, F64_FORMAT, f64_bits(value));
    U64 digits;
    if (round_to_places(fabs(value), decimals, &digits))
        return print_with_places(print_sign(out, (value < 0) & (digits != 0)), digits, decimals);

    char text[FIXED_TEXT_MAX];
    size_t length = (size_t)snprintf(text, sizeof text, "%.*f", decimals, fabs(value));
    out = print_sign(out, value < 0 && strspn(text, "0.") < length);
    return mempcpy(out, text, length);
}

static char *print_fixed_exact(char *out, bool negative, U64 digits, int places, int decimals)
{
    if (places > decimals) {
        U64 unit = SMALL_POWERS[places - decimals];
        digits = (digits + unit / 2) / unit;
        places = decimals;
    }
    out = print_with_places(print_sign(out, negative & (digits != 0)), digits, places);
    if (places == 0 && decimals > 0)
        *out++ = '.';
    return print_zeros(out, decimals - places);
}

static char *print_fixed_number(char *out, NUMBER number, int decimals)
{
    if (number.tag == NUMBER_UNSIGNED)
        return print_fixed_exact(out, false, number.bits, 0, decimals);
    if (number.tag > NUMBER_MAX_PLACES)
        return print_fixed_float(out, number.tag == NUMBER_FLOAT ? f64_from_bits(number.bits) : NAN, decimals);
    I64 digits = (I64)number.bits;
    return print_fixed_exact(out, digits < 0, integer_magnitude(digits), (int)number.tag, decimals);
}

char *print_fixed(char *out, ScalarType type, const void *value, int decimals)
{
    switch (type) {
    case TYPE_F16:
        return print_fixed_float(out, f32_from_f16(LOAD(F16, value)), decimals);
    case TYPE_BF16:
        return print_fixed_float(out, f32_from_bf16(LOAD(BF16, value)), decimals);
    case TYPE_F32:
        return print_fixed_float(out, LOAD(F32, value), decimals);
    case TYPE_F64:
        return print_fixed_float(out, LOAD(F64, value), decimals);
    case TYPE_NUMBER:
        return print_fixed_number(out, LOAD(NUMBER, value), decimals);
    default:
        return print_value(out, type, value);
    }
}
