/* kernels/text/nearest_float.h: a decimal rounded once to a float, by the method of Eisel and Lemire.
 *
 * One product with a 128-bit power of ten gives the float below the decimal, and nearly always shows on which side of
 * the midpoint to the next float the decimal lies. When it does not, the midpoint is written out in full and compared.
 */
#pragma once

#include "kernels/text/float_format.h"
#include "kernels/text/scan_decimal.h"

/* All the decimal digits of a BinaryFloat, the least significant first. */
typedef struct {
    U8 digits[768]; /* the longest f64 midpoint is below 2^54 * 5^1075 */
    int count;
    int exponent; /* digits[0] counts this power of ten */
} Expansion;

/* Multiplies by `factor`, which is at most 2^64 / 10, and adds `carry`. */
PORTABLE_LARGE void expansion_scale(Expansion *expansion, U64 factor, U64 carry)
{
    for (int i = 0; i < expansion->count; i++) {
        carry += expansion->digits[i] * factor;
        expansion->digits[i] = (U8)(carry % 10);
        carry /= 10;
    }
    for (; carry; carry /= 10)
        expansion->digits[expansion->count++] = (U8)(carry % 10);
}

PORTABLE void expand_binary(BinaryFloat value, Expansion *expansion)
{
    expansion->count = 0;
    expansion->exponent = value.exponent < 0 ? value.exponent : 0; /* 2^-n is 5^n * 10^-n */
    expansion_scale(expansion, 1, value.significand);
    for (int twos = value.exponent; twos > 0; twos -= 60)
        expansion_scale(expansion, 1ull << (twos < 60 ? twos : 60), 0);
    for (int fives = -value.exponent; fives > 0; fives -= SMALL_POWER_MAX) {
        int step = fives < SMALL_POWER_MAX ? fives : SMALL_POWER_MAX;
        expansion_scale(expansion, SMALL_POWERS[step] >> step, 0);
    }
}

/* Negative, 0 or positive as the decimal's magnitude is below, at or above a value of about the same size. */
PORTABLE int decimal_compare(const Decimal *decimal, BinaryFloat value)
{
    Expansion expansion;
    expand_binary(value, &expansion);

    /* Compares from the last digit upwards, so that the most significant difference decides. */
    I64 last_written = decimal->exponent - decimal->dropped - expansion.exponent;
    const char *at = decimal->end;
    int order = 0;
    for (I64 i = last_written < 0 ? last_written : 0; i < expansion.count || at > decimal->first; i++) {
        if (at > decimal->first && at[-1] == '.')
            at--;
        int written = i >= last_written && at > decimal->first ? *--at - '0' : 0;
        int expanded = i >= 0 && i < expansion.count ? expansion.digits[i] : 0;
        if (written != expanded)
            order = written - expanded;
    }
    return order;
}

/* Whether the decimal rounds to the float after `below`. A tie goes to the even one. */
PORTABLE bool decimal_rounds_up(const Decimal *decimal, FloatFormat format, U64 below)
{
    BinaryFloat lower = float_unpack(format, below);
    BinaryFloat midpoint = {2 * lower.significand + 1, lower.exponent - 1};
    int order = decimal_compare(decimal, midpoint);
    return order > 0 || (order == 0 && below % 2 == 1);
}

/* As `nearest_float`, without reading the decimal's text. If the decimal is `too_close` to halfway for that, the result
 * is the float below it. */
PORTABLE U64 estimate_float(const Decimal *decimal, FloatFormat format, bool *too_close)
{
    *too_close = false;
    if (decimal->significand == 0 || decimal->exponent < WIDE_POWER_MIN)
        return 0;
    if (decimal->exponent > WIDE_POWER_MAX)
        return float_infinity(format);

    /* The decimal is about high * 2^scale, and `high` has 63 or 64 bits. */
    int padding = high_zero_bits(decimal->significand);
    U128 product = scale_by_pow10(decimal->significand << padding, (int)decimal->exponent);
    U64 high = (U64)(product >> 64), low = (U64)product;
    int scale = floor_log2_of_pow10((int)decimal->exponent) + 1 - padding;

    int spare_bits = 62 + (int)(high >> 63) - format.fraction_bits;
    int binade = scale + spare_bits - float_least_exponent(format);
    if (binade < 0) {
        spare_bits -= binade;
        binade = 0;
        if (spare_bits > 64)
            return 0;
    }
    /* The implicit bit adds 1 to the exponent field, and so may the rounding. */
    U64 below = ((U64)binade << format.fraction_bits) + (high >> (spare_bits - 1) >> 1);
    if (below >= float_infinity(format))
        return float_infinity(format);

    /* Digits are dropped only from a significand above 2^60, so they add less than 8 to `high`. */
    U64 half = 1ull << (spare_bits - 1), rest = high & (2 * half - 1);
    *too_close = decimal->dropped ? half - rest <= 8 : rest == half && low == 0;
    return below + (!*too_close && rest >= half);
}

/* The bits of the float nearest to a finite decimal, without the sign. Too large a decimal gives infinity. */
PORTABLE U64 nearest_float(const Decimal *decimal, FloatFormat format)
{
    bool too_close;
    U64 bits = estimate_float(decimal, format, &too_close);
    return bits + (too_close && decimal_rounds_up(decimal, format, bits));
}
