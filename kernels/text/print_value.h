/* kernels/text/print_value.h: a value of any type as text. src/number/number_text.h has the rules. */
#pragma once

#include "kernels/text/print_number.h"
#include "kernels/value/half.h"
#include "kernels/value/scalar_types.h"

/* Reads `size` bytes that may be unaligned. */
PORTABLE U64 load_bits(const void *value, U64 size)
{
    U64 bits = 0;
    memcpy(&bits, value, size);
    return bits;
}

PORTABLE NUMBER load_number(const void *value)
{
    NUMBER number;
    memcpy(&number, value, sizeof number);
    return number;
}

PORTABLE char *value_to_text(char *out, ScalarType type, const void *value)
{
    switch (type) {
    case TYPE_BOOL:
        *out = load_bits(value, sizeof(BOOL)) ? '1' : '0';
        return out + 1;
    case TYPE_U8:
        return print_unsigned(out, load_bits(value, sizeof(U8)));
    case TYPE_U16:
        return print_unsigned(out, load_bits(value, sizeof(U16)));
    case TYPE_U32:
        return print_unsigned(out, load_bits(value, sizeof(U32)));
    case TYPE_U64:
        return print_unsigned(out, load_bits(value, sizeof(U64)));
    case TYPE_I8:
        return print_signed(out, (I8)load_bits(value, sizeof(I8)));
    case TYPE_I16:
        return print_signed(out, (I16)load_bits(value, sizeof(I16)));
    case TYPE_I32:
        return print_signed(out, (I32)load_bits(value, sizeof(I32)));
    case TYPE_I64:
        return print_signed(out, (I64)load_bits(value, sizeof(I64)));
    case TYPE_F16:
        return print_float(out, F16_FORMAT, load_bits(value, sizeof(F16)));
    case TYPE_BF16:
        return print_float(out, BF16_FORMAT, load_bits(value, sizeof(BF16)));
    case TYPE_F32:
        return print_float(out, F32_FORMAT, load_bits(value, sizeof(F32)));
    case TYPE_F64:
        return print_float(out, F64_FORMAT, load_bits(value, sizeof(F64)));
    case TYPE_NUMBER:
        return print_number(out, load_number(value));
    default:
        return out;
    }
}

/* Sets `digits` to magnitude * 10^decimals, rounded to nearest even. False if that needs wider integers. */
PORTABLE bool round_to_decimals(F64 magnitude, int decimals, U64 *digits)
{
    BinaryFloat value = float_unpack(F64_FORMAT, f64_bits(magnitude));
    if (decimals > SMALL_POWER_MAX || value.exponent >= 0)
        return false;
    int shift = -value.exponent < 127 ? -value.exponent : 127; /* by then nothing is left of 53 + 64 bits */
    U128 scaled = (U128)value.significand * SMALL_POWERS[decimals];
    U128 rounded = (scaled + ((U128)1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    *digits = (U64)rounded;
    return !(rounded >> 64);
}

/* Prints digits * 10^-own_decimals with exactly `decimals` decimals. Halves round away from zero. */
PORTABLE char *print_fixed_exact(char *out, bool negative, U64 digits, int own_decimals, int decimals)
{
    if (own_decimals > decimals) {
        U64 unit = SMALL_POWERS[own_decimals - decimals];
        digits = (digits + unit / 2) / unit;
        own_decimals = decimals;
    }
    out = print_with_decimals(print_sign(out, negative & (digits != 0)), digits, own_decimals);
    if (own_decimals == 0 && decimals > 0)
        *out++ = '.';
    return print_zeros(out, decimals - own_decimals);
}

/* A float of any type, or a NUMBER that is not exact, as an f64. */
PORTABLE F64 inexact_value(ScalarType type, const void *value)
{
    switch (type) {
    case TYPE_F16:
        return f32_from_f16((F16)load_bits(value, sizeof(F16)));
    case TYPE_BF16:
        return f32_from_bf16((BF16)load_bits(value, sizeof(BF16)));
    case TYPE_F32:
        return f32_from_bits((U32)load_bits(value, sizeof(F32)));
    case TYPE_F64:
        return f64_from_bits(load_bits(value, sizeof(F64)));
    default:
        return f64_from_bits(load_number(value).tag == NUMBER_FLOAT ? load_number(value).bits : ~0ull);
    }
}

enum { SHORT_FIXED_TEXT_MAX = VALUE_TEXT_MAX + MAX_PRECISION }; /* bytes that `fixed_to_text` may write */

/* Prints a float or a NUMBER with exactly `decimals` decimals. NULL if a float then has more digits than 64 bits
 * hold. */
PORTABLE char *fixed_to_text(char *out, ScalarType type, const void *value, int decimals)
{
    if (type == TYPE_NUMBER && load_number(value).tag <= NUMBER_UNSIGNED) {
        NUMBER number = number_plainly_tagged(load_number(value));
        bool is_unsigned = number.tag == NUMBER_UNSIGNED, negative = !is_unsigned && (I64)number.bits < 0;
        return print_fixed_exact(out, negative, negative ? -number.bits : number.bits,
                                 is_unsigned ? 0 : (int)number.tag, decimals);
    }
    F64 inexact = inexact_value(type, value);
    U64 digits;
    if (f64_bits(fabs(inexact)) >= float_infinity(F64_FORMAT))
        return print_float(out, F64_FORMAT, f64_bits(inexact));
    if (!round_to_decimals(fabs(inexact), decimals, &digits))
        return NULL;
    return print_with_decimals(print_sign(out, (inexact < 0) & (digits != 0)), digits, decimals);
}
