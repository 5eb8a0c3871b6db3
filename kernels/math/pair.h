/* kernels/math/pair.h: numbers held as the sum of two f64, for steps that need more than 53 bits.
 *
 * Every function in this folder is made of + - * / sqrt and bit operations, which IEEE 754 defines exactly. So it gives
 * the same bits on any processor. Not all have a fused multiply-add, so an exact product is made from halves instead.
 * Each choice is between values that are both computed, which lets a compiler vectorise a loop of calls.
 */
#pragma once

#include "kernels/math/portable.h"

/* high + low. A Pair is normal if `low` is no more than about an ulp of `high`. */
typedef struct {
    F64 high, low;
} Pair;

/* Adding this to a number below 2^51 rounds it to an integer, which the low bits of the sum hold. */
#define INTEGER_ROUNDER 0x1.8p52

#define F64_INFINITY f64_from_bits(0x7FF0000000000000)

/* The only NaN that this folder's functions return. The NaNs of arithmetic differ between processors. */
#define F64_NAN f64_from_bits(0x7FF8000000000000)

PORTABLE Pair pair_of(F64 high, F64 low)
{
    Pair pair = {high, low};
    return pair;
}

PORTABLE F64 pair_rounded(Pair pair)
{
    return pair.high + pair.low;
}

/* The first 26 bits of `x`. Its product with another such half, or with the rest of an f64, is exact. */
PORTABLE F64 upper_half(F64 x)
{
    return f64_from_bits(f64_bits(x) >> 27 << 27);
}

/* a + b exactly, as a normal Pair. */
PORTABLE Pair exact_sum(F64 a, F64 b)
{
    F64 sum = a + b, part_of_b = sum - a;
    return pair_of(sum, (a - (sum - part_of_b)) + (b - part_of_b));
}

/* As `exact_sum`, in half the steps. `larger` must be 0, or have an exponent no less than that of `smaller`. */
PORTABLE Pair ordered_sum(F64 larger, F64 smaller)
{
    F64 sum = larger + smaller;
    return pair_of(sum, smaller - (sum - larger));
}

PORTABLE Pair pair_normal(Pair pair)
{
    return ordered_sum(pair.high, pair.low);
}

/* The product of normal Pairs, to 76 bits. It is not normal. */
PORTABLE Pair pair_product(Pair a, Pair b)
{
    F64 a_half = upper_half(a.high), b_half = upper_half(b.high);
    return pair_of(a_half * b_half, a_half * (b.high - b_half + b.low) + (a.high - a_half + a.low) * b.high);
}

/* The quotient of normal Pairs, to 76 bits. It is not normal. */
PORTABLE Pair pair_quotient(Pair a, Pair b)
{
    F64 reciprocal = 1 / b.high, guess = upper_half(a.high * reciprocal), b_half = upper_half(b.high);
    F64 remainder = (a.high - guess * b_half) - guess * (b.high - b_half + b.low) + a.low;
    return pair_of(guess, remainder * reciprocal);
}

/* The square root of a normal Pair, to 76 bits. It is not normal. */
PORTABLE Pair pair_sqrt(Pair a)
{
    F64 root = sqrt(a.high), guess = upper_half(root), rest = (a.high - guess * guess + a.low) / (root + guess);
    return pair_of(guess, root == 0 ? 0 : rest);
}

/* A power of 2 that brings `magnitude` to where its square neither overflows nor underflows. */
PORTABLE F64 safe_scale(F64 magnitude)
{
    F64 scale = magnitude > 0x1p400 ? 0x1p-700 : 1;
    return magnitude < 0x1p-400 ? 0x1p700 : scale;
}
