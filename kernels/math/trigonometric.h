/* kernels/math/trigonometric.h: sin, cos and tan. An argument is reduced to an Angle, and a table does the rest. */
#pragma once

#include "kernels/math/pair.h"
#include "kernels/math/tables.h"

/* steps * pi / 64 + rest, give or take whole turns. */
typedef struct {
    U64 steps; /* only the low TABLE_BITS count */
    Pair rest; /* normal, and at most pi / 128 either way */
} Angle;

/* Whether `x` is too large for `small_angle`. */
PORTABLE bool is_large_angle(F64 x)
{
    return (fabs(x) > 0x1p20) & (fabs(x) < F64_INFINITY);
}

/* Cody and Waite's reduction: the step is subtracted in pieces, whose multiples are exact. */
PORTABLE Angle small_angle(F64 x)
{
    F64 rounded = x * (TABLE_STEPS / 4.0 / HALF_PI[0]) + INTEGER_ROUNDER, steps = rounded - INTEGER_ROUNDER;
    Pair coarse = exact_sum(x - steps * SIN_STEP[0], steps * -SIN_STEP[1]);
    Pair fine = exact_sum(coarse.high, steps * -SIN_STEP[2]);
    Angle angle = {f64_bits(rounded), ordered_sum(fine.high, coarse.low + fine.low - steps * SIN_STEP[3])};
    return angle;
}

/* 64 bits of TURN_WORDS, from bit `first` on. */
PORTABLE U64 turn_bits(U64 first)
{
    const U64 *words = &TURN_WORDS[first / 64];
    return words[0] << first % 64 | words[1] >> 1 >> (63 - first % 64);
}

/* Payne and Hanek's reduction: x / (2 pi) in fixed point, skipping the bits of 1 / (2 pi) that make whole turns. */
PORTABLE_COLD Angle large_angle(F64 x)
{
    U64 bits = f64_bits(fabs(x)), significand = (bits & ((1ull << 52) - 1)) | 1ull << 52;
    U64 first = (bits >> 52) - (1023 + 52) + 64;
    U128 turn = ((U128)(significand * turn_bits(first)) << 64) + (U128)significand * turn_bits(first + 64) +
                ((U128)significand * turn_bits(first + 128) >> 64);
    turn = x < 0 ? -turn : turn;

    /* The signed fraction of a step, in three pieces that each fit an f64. */
    I128 fraction = (I128)(turn << TABLE_BITS);
    const I64 piece_mask = (1ll << 43) - 1;
    Pair upper = exact_sum((F64)(I64)(fraction >> 86) * 0x1p-42, (F64)((I64)(fraction >> 43) & piece_mask) * 0x1p-85);
    Pair part = ordered_sum(upper.high, upper.low + (F64)((I64)fraction & piece_mask) * 0x1p-128);
    Pair step = pair_of(HALF_PI[0] * 4 / TABLE_STEPS, HALF_PI[1] * 4 / TABLE_STEPS);
    Angle angle = {(U64)(turn >> (128 - TABLE_BITS)) + (fraction < 0), pair_normal(pair_product(part, step))};
    return angle;
}

PORTABLE Angle any_angle(F64 x)
{
    return is_large_angle(x) ? large_angle(x) : small_angle(x);
}

/* The sine of the angle plus some quarter turns, to 60 bits, as a normal Pair. With a from the table,
 *
 *     sin(a + r) = sin(a) + cos(a) * r + sin(a) * (cos(r) - 1) + cos(a) * (sin(r) - r)
 */
PORTABLE Pair angle_sine(Angle angle, U64 quarters)
{
    U64 step = (angle.steps + quarters * (TABLE_STEPS / 4)) % TABLE_STEPS;
    U64 cosine_step = (angle.steps + (quarters + 1) * (TABLE_STEPS / 4)) % TABLE_STEPS;
    Pair sine = pair_of(SIN_HIGH[step], SIN_LOW[step]), cosine = pair_of(SIN_HIGH[cosine_step], SIN_LOW[cosine_step]);
    F64 r = angle.rest.high, r_half = upper_half(r), square = r * r;
    Pair linear = ordered_sum(sine.high, cosine.high * r_half);
    F64 left_out = linear.low + sine.low + cosine.high * (r - r_half + angle.rest.low) + cosine.low * r;
    F64 curve = pair_rounded(sine) * cos_series(square) + pair_rounded(cosine) * r * sin_series(square);
    return ordered_sum(linear.high, left_out + square * curve);
}

/* `result`, or NaN if `x` is not finite. */
PORTABLE F64 if_finite(F64 x, F64 result)
{
    return fabs(x) < F64_INFINITY ? result : F64_NAN;
}

/* For sin and tan: `result`, or `x` where that is as near. This keeps the sign of a zero. */
PORTABLE F64 unless_tiny(F64 x, F64 result)
{
    return fabs(x) < 0x1p-27 ? x : result;
}

/* In math_sin, math_cos and math_tan, `angle` is `x` reduced. */
PORTABLE F64 math_sin(F64 x, Angle angle)
{
    return if_finite(x, unless_tiny(x, angle_sine(angle, 0).high));
}

PORTABLE F64 math_cos(F64 x, Angle angle)
{
    return if_finite(x, angle_sine(angle, 1).high);
}

PORTABLE F64 math_tan(F64 x, Angle angle)
{
    return if_finite(x, unless_tiny(x, pair_rounded(pair_quotient(angle_sine(angle, 0), angle_sine(angle, 1)))));
}
