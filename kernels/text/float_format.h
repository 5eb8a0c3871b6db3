/* kernels/text/float_format.h: the float types as parameters, so that one parser and one printer serve all four. */
#pragma once

#include "kernels/text/powers_of_ten.h"

typedef struct {
    int exponent_bits;
    int fraction_bits;
} FloatFormat;

/* significand * 2^exponent */
typedef struct {
    U64 significand;
    int exponent;
} BinaryFloat;

PORTABLE FloatFormat float_format(int exponent_bits, int fraction_bits)
{
    FloatFormat format = {exponent_bits, fraction_bits};
    return format;
}

#define F16_FORMAT float_format(5, 10)
#define BF16_FORMAT float_format(8, 7)
#define F32_FORMAT float_format(8, 23)
#define F64_FORMAT float_format(11, 52)

PORTABLE U64 float_sign_bit(FloatFormat format)
{
    return 1ull << (format.exponent_bits + format.fraction_bits);
}

/* The bits of infinity. Magnitudes above them are NaNs. */
PORTABLE U64 float_infinity(FloatFormat format)
{
    return float_sign_bit(format) - (1ull << format.fraction_bits);
}

/* The least subnormal is 2 to this power. */
PORTABLE int float_least_exponent(FloatFormat format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

/* Splits a finite float into significand and exponent. `magnitude` is its bits without the sign. */
PORTABLE BinaryFloat float_unpack(FloatFormat format, U64 magnitude)
{
    int field = (int)(magnitude >> format.fraction_bits);
    int binade = field > 0 ? field - 1 : 0;
    /* The subtraction leaves 1 in a normal float's exponent field, which becomes the implicit bit. */
    BinaryFloat value = {magnitude - ((U64)binade << format.fraction_bits), float_least_exponent(format) + binade};
    return value;
}

/* Exact from WIDE_POWER_MIN to WIDE_POWER_MAX, as make_powers.py checks. */
PORTABLE int floor_log2_of_pow10(int exponent)
{
    return exponent * 1741647 >> 19;
}

/* factor * 10^exponent * 2^(63 - floor_log2_of_pow10(exponent)), give or take less than 1. A whole result is exact. */
PORTABLE U128 scale_by_pow10(U64 factor, int exponent)
{
    const U64 *power = &WIDE_POWERS[2 * (exponent - WIDE_POWER_MIN)];
    return (U128)factor * power[0] + ((U128)factor * power[1] >> 64);
}
