/* base/simd/float_lanes.h: the lanes of lanes.h as f64. Without HAS_LANES there is nothing here. */
#pragma once

#include "base/simd/lanes.h"

#if HAS_LANES

typedef F64 FloatLanes __attribute__((vector_size(sizeof(Lanes))));

#define FLOATS(value) ((FloatLanes){0} + (value))

/* In the sum of this and a number below 2^51, the low bits hold the number, rounded to an integer. */
#define LANE_ROUNDER FLOATS(0x1.8p52)

static inline FloatLanes magnitudes_of(FloatLanes a)
{
    return (FloatLanes)((Lanes)a & WORDS(INT64_MAX));
}

/* Rounds to the nearest integer, or the even one. The lanes are below 2^51 either way. */
static inline FloatLanes nearest_whole(FloatLanes a)
{
    return a + LANE_ROUNDER - LANE_ROUNDER;
}

/* As `nearest_whole`, giving signed integers. */
static inline Lanes nearest_integers(FloatLanes a)
{
    return (Lanes)(a + LANE_ROUNDER) - (Lanes)LANE_ROUNDER;
}

/* Signed integers below 2^51 either way, as floats. */
static inline FloatLanes to_floats(Lanes integers)
{
    return (FloatLanes)(integers + (Lanes)LANE_ROUNDER) - LANE_ROUNDER;
}

/* 10^0 to 10^21, exactly. */
static inline FloatLanes float_powers(Lanes exponents)
{
    Lanes first = small_min(exponents, WORDS(7)), two = small_min(exponents, WORDS(14));
    return to_floats(low_products(small_powers(first), small_powers(two - first))) *
           to_floats(small_powers(exponents - two) & UINT32_MAX);
}

/* What rounding takes from a * power, exactly, by Dekker's method. `power` comes from `float_powers`, and so has at
 * most 49 bits. */
static inline FloatLanes product_loss(FloatLanes a, FloatLanes power)
{
    const Lanes half = WORDS(-1) << 27;
    FloatLanes a_high = (FloatLanes)((Lanes)a & half), a_low = a - a_high;
    FloatLanes power_high = (FloatLanes)((Lanes)power & half), power_low = power - power_high;
    return a_high * power_high - a * power + a_low * power_high + a_high * power_low + a_low * power_low;
}

#endif
