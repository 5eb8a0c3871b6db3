/* kernels/text/shortest_decimal.h: the shortest decimal that reads back as a given float, by Giulietti's Schubfach
 * method.
 *
 * The numbers that round to a float make an interval. Scaled by the right power of ten it is from 1 to 10 wide, so it
 * holds at least one integer and at most one multiple of 10. That multiple is the shortest decimal; if there is none,
 * the integer nearest to the float is taken.
 *
 *     f16 0.0999756    times 10^5: 9994.5 to 10000.6     10000, so 0.1
 *     f16 0.1000366    times 10^5: 10000.6 to 10006.7    10004, so 0.10004
 */
#pragma once

#include "kernels/text/float_format.h"

/* digits * 10^exponent */
typedef struct {
    U64 digits;
    int exponent;
} ShortDecimal;

/* The upper word of `scale_by_pow10`, made odd if it is inexact. It then compares with any even number as the exact
 * product does. */
PORTABLE U64 scale_to_odd(U64 factor, int exponent)
{
    U128 product = scale_by_pow10(factor, exponent);
    return (U64)(product >> 64) | ((U64)product > 1);
}

PORTABLE void strip_zeros_by(ShortDecimal *decimal, int zeros)
{
    if (decimal->digits % SMALL_POWERS[zeros] == 0) {
        decimal->digits /= SMALL_POWERS[zeros];
        decimal->exponent += zeros;
    }
}

/* `digits` is from 1 to below 10^16. */
PORTABLE ShortDecimal without_trailing_zeros(U64 digits, int exponent)
{
    ShortDecimal decimal = {digits, exponent};
    if (digits % 10 == 0) {
        strip_zeros_by(&decimal, 8);
        strip_zeros_by(&decimal, 4);
        strip_zeros_by(&decimal, 2);
        strip_zeros_by(&decimal, 1);
    }
    return decimal;
}

/* The decimal with the fewest digits that reads back as the float. Ties go to the closest, and then to the even one.
 * `magnitude` is the bits of a finite float above zero. The digits do not end in 0. */
PORTABLE ShortDecimal shortest_decimal(FloatFormat format, U64 magnitude)
{
    BinaryFloat value = float_unpack(format, magnitude);
    /* At a power of two the float below is half as far away, and the interval is 3/4 of its usual width. */
    bool narrow = value.significand == 1ull << format.fraction_bits && value.exponent > float_least_exponent(format);
    int exponent = (value.exponent * 1262611 - (narrow ? 524031 : 0)) >> 22; /* floor(log10(width)) */
    int shift = value.exponent + floor_log2_of_pow10(-exponent) + 1;

    /* The interval's ends and the float itself, times 4. The ends belong to the interval only if the significand is
     * even. */
    U64 quarters = 4 * value.significand, odd = value.significand % 2;
    U64 lowest = scale_to_odd((quarters - 2 + narrow) << shift, -exponent) + odd;
    U64 middle = scale_to_odd(quarters << shift, -exponent);
    U64 highest = scale_to_odd((quarters + 2) << shift, -exponent) - odd;

    /* Below 10, as the least subnormals are, every candidate has one digit and only closeness counts. */
    U64 below = middle / 4, tens = highest / 40;
    if (below >= 10 && 40 * tens >= lowest)
        return without_trailing_zeros(tens, exponent + 1);

    bool above_is_closer = middle % 4 + below % 2 > 2;
    U64 digits = below + ((4 * below < lowest) | (above_is_closer & (4 * below + 4 <= highest)));
    ShortDecimal decimal = {digits, exponent};
    return digits == 10 ? without_trailing_zeros(digits, exponent) : decimal;
}
