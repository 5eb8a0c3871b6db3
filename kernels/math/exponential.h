/* kernels/math/exponential.h: logarithms, exp and powers. Special values follow Annex F of C99. */
#pragma once

#include "kernels/math/pair.h"
#include "kernels/math/tables.h"

/* log(x) to 66 bits, as a normal Pair, for a finite `x` above 0.
 *
 * x is 2^k * z, with z near 1. The table has a short number c near 1 / z, so that r = z * c - 1 is small and exact:
 *
 *     log(x) = k * log(2) - log(c) + log(1 + r)
 */
PORTABLE Pair log_as_pair(F64 x)
{
    const U64 one = f64_bits(1.0), fraction_mask = (1ull << 52) - 1;
    const U64 least_z = one - ((2ull * LOG_STEPS_BELOW_ONE + 1) << (51 - TABLE_BITS));
    bool is_subnormal = x < 0x1p-1022;
    U64 bits = f64_bits(x * (is_subnormal ? 0x1p52 : 1)) + (one - least_z);
    U64 step = (bits & fraction_mask) >> (52 - TABLE_BITS);
    F64 k = f64_from_bits(f64_bits(0x1p52) | bits >> 52) - (is_subnormal ? 0x1p52 + 1023 + 52 : 0x1p52 + 1023);
    F64 z = f64_from_bits(least_z + (bits & fraction_mask)), z_half = upper_half(z), c = LOG_RECIPROCAL[step];
    F64 r = (z_half * c - 1) + (z - z_half) * c, r_half = upper_half(r);

    Pair linear = ordered_sum(k * LN_2[0] + LOG_HIGH[step], r);
    Pair quadratic = ordered_sum(linear.high, -0.5 * r_half * r_half);
    F64 left_out = (k * LN_2[1] + LOG_LOW[step]) + (linear.low + quadratic.low) - 0.5 * (r - r_half) * (r + r_half);
    return ordered_sum(quadratic.high, left_out + r * r * r * log_series(r));
}

/* `logarithm` if `x` is finite and above 0; otherwise what any logarithm of `x` is. */
PORTABLE F64 log_or_special(F64 x, F64 logarithm)
{
    F64 special = x == 0 ? -F64_INFINITY : F64_NAN, if_positive = x < F64_INFINITY ? logarithm : x;
    return x > 0 ? if_positive : special;
}

PORTABLE F64 math_log(F64 x)
{
    return log_or_special(x, log_as_pair(x).high);
}

/* `factor` is the Pair 1 / log(base). */
PORTABLE F64 math_log_times(F64 x, const F64 *factor)
{
    return log_or_special(x, pair_rounded(pair_product(log_as_pair(x), pair_of(factor[0], factor[1]))));
}

/* 2 to the power of a signed number, of which only the low 12 bits count. */
PORTABLE F64 two_to_the(U64 exponent)
{
    return f64_from_bits((exponent + 1023) << 52);
}

/* exp(x), where `x.low` is below 2^-24 of `x.high`. With x = n * log(2) / 128 + r, it is 2^(n / 128) * exp(r). */
PORTABLE F64 exp_of_pair(Pair x)
{
    const F64 limit = 750; /* past it the result is 0 or infinite */
    bool is_within = fabs(x.high) < limit;
    F64 high = is_within ? x.high : copysign(limit, x.high), low = is_within ? x.low : 0;
    F64 rounded = high * (TABLE_STEPS * LOG2_E[0]) + INTEGER_ROUNDER, n = rounded - INTEGER_ROUNDER;
    F64 r = (high - n * EXP_STEP[0]) + (low - n * EXP_STEP[1]);
    U64 step = f64_bits(rounded) % TABLE_STEPS, exponent = f64_bits(rounded) >> TABLE_BITS;
    F64 power = EXP_HIGH[step], result = power + (EXP_LOW[step] + power * (r + r * r * exp_series(r)));
    /* 2^exponent itself may be no f64. */
    return result * two_to_the(exponent / 2) * two_to_the(exponent - exponent / 2);
}

PORTABLE F64 math_exp(F64 x)
{
    F64 result = exp_of_pair(pair_of(x, 0));
    return x == x ? result : F64_NAN;
}

/* Infinity counts as whole, and NaN does not. */
PORTABLE bool is_whole_magnitude(F64 magnitude)
{
    F64 rounder = magnitude < 0x1p52 ? 0x1p52 : 0;
    return magnitude + rounder - rounder == magnitude;
}

PORTABLE F64 math_pow(F64 x, F64 y)
{
    const F64 limit = 0x1p70; /* a greater exponent gives the same result */
    F64 base = fabs(x), exponent = fabs(y) > limit ? copysign(limit, y) : y;
    F64 result = exp_of_pair(pair_product(log_as_pair(base), pair_of(exponent, 0)));
    F64 of_zero = y < 0 ? F64_INFINITY : 0, of_infinity = y < 0 ? 0 : F64_INFINITY;
    result = base == 0 ? of_zero : result;
    result = base == F64_INFINITY ? of_infinity : result;

    bool is_whole = is_whole_magnitude(fabs(y)), is_odd = is_whole & !is_whole_magnitude(0.5 * fabs(y));
    result = copysign(result, is_odd ? x : 1);
    result = y == 2 ? x * x : result; /* so that a square can be planned as a product */
    bool is_complex = (x < 0) & (base < F64_INFINITY) & !is_whole;
    result = (is_complex | (x != x) | (y != y)) ? F64_NAN : result;
    return ((x == 1) | (y == 0)) ? 1 : result;
}
