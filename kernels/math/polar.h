/* kernels/math/polar.h: a point's angle and distance, and so atan, asin and acos. Special values follow Annex F of
 * C99. */
#pragma once

#include "kernels/math/pair.h"
#include "kernels/math/tables.h"

/* atan(rise / run) to 64 bits, for normal Pairs with 0 <= rise <= run. With c a multiple of 1/64 near their ratio,
 *
 *     atan(rise / run) = atan(c) + atan((rise - c * run) / (run + c * rise))
 */
PORTABLE Pair shallow_angle(Pair rise, Pair run)
{
    F64 rounded = rise.high / run.high * ATAN_STEPS + INTEGER_ROUNDER, c = (rounded - INTEGER_ROUNDER) / ATAN_STEPS;
    U64 step = f64_bits(rounded) % TABLE_STEPS; /* within the table, even for a NaN */
    F64 rise_half = upper_half(rise.high), run_half = upper_half(run.high);
    Pair above = pair_of((rise.high - c * run_half) - c * (run.high - run_half), rise.low - c * run.low);
    Pair below = ordered_sum(run.high, c * rise_half);
    below = ordered_sum(below.high, below.low + run.low + c * (rise.high - rise_half + rise.low));
    Pair r = pair_quotient(above, below), linear = ordered_sum(ATAN_HIGH[step], r.high);
    F64 whole_r = pair_rounded(r), square = whole_r * whole_r;
    return pair_of(linear.high, linear.low + ATAN_LOW[step] + r.low + whole_r * square * atan_series(square));
}

/* The angle of a point, from 0 to pi. `height` and `width` are normal Pairs and not negative. The point lies to the
 * left if `side` has a minus sign. */
PORTABLE F64 upper_angle(Pair height, Pair width, F64 side)
{
    bool is_steep = height.high > width.high;
    Pair rise = pair_of(is_steep ? width.high : height.high, is_steep ? width.low : height.low);
    Pair run = pair_of(is_steep ? height.high : width.high, is_steep ? height.low : width.low);
    Pair shallow = shallow_angle(rise, run);
    F64 direction = copysign(1.0, side), quarters = is_steep ? 1 : 1 - direction;
    F64 sign = is_steep ? -direction : direction;
    Pair sum = ordered_sum(quarters * HALF_PI[0], sign * shallow.high);
    return sum.high + (sum.low + quarters * HALF_PI[1] + sign * shallow.low);
}

PORTABLE F64 math_atan2(F64 y, F64 x)
{
    /* An infinity becomes 1, beside which any finite number is 0. */
    F64 height = fabs(y), width = fabs(x), greater = height > width ? height : width, scale = safe_scale(greater);
    F64 finite_scale = greater == F64_INFINITY ? 0 : scale, ratio = height / x;
    F64 scaled_height = height == F64_INFINITY ? 1 : height * finite_scale;
    F64 scaled_width = ((width == F64_INFINITY) | (greater == 0)) ? 1 : width * finite_scale;
    F64 angle = upper_angle(pair_of(scaled_height, 0), pair_of(scaled_width, 0), x);
    angle = ((x > 0) & (ratio < 0x1p-60)) ? ratio : angle; /* the steps above may underflow there */
    return ((x == x) & (y == y)) ? copysign(angle, y) : F64_NAN;
}

/* sqrt(1 - x^2), as a normal Pair, for `x` from 0 to 1. */
PORTABLE Pair other_leg(F64 x)
{
    return pair_normal(pair_sqrt(pair_normal(pair_product(ordered_sum(1, -x), ordered_sum(1, x)))));
}

PORTABLE F64 math_asin(F64 x)
{
    F64 angle = copysign(upper_angle(pair_of(fabs(x), 0), other_leg(fabs(x)), 1), x);
    return fabs(x) <= 1 ? angle : F64_NAN;
}

PORTABLE F64 math_acos(F64 x)
{
    F64 angle = upper_angle(other_leg(fabs(x)), pair_of(fabs(x), 0), x);
    return fabs(x) <= 1 ? angle : F64_NAN;
}

PORTABLE F64 math_hypot(F64 x, F64 y)
{
    F64 greater = fabs(x) > fabs(y) ? fabs(x) : fabs(y), scale = safe_scale(greater);
    Pair a = pair_of(x * scale, 0), b = pair_of(y * scale, 0);
    Pair a_squared = pair_product(a, a), b_squared = pair_product(b, b),
         sum = exact_sum(a_squared.high, b_squared.high);
    F64 length = pair_rounded(pair_sqrt(ordered_sum(sum.high, sum.low + (a_squared.low + b_squared.low)))) / scale;
    length = ((x == x) & (y == y)) ? length : F64_NAN;
    return ((int)(fabs(x) == F64_INFINITY) | (fabs(y) == F64_INFINITY)) ? F64_INFINITY : length;
}
