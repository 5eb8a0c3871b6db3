/* kernels/value/half.h: converts f16 and bf16 to and from f32. The code selects instead of branching, so that loops of
 * conversions vectorise. */
#pragma once

#include "kernels/value/values.h"

#ifdef __CUDACC__

PORTABLE F32 f32_from_f16(F16 half)
{
    F32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}

PORTABLE F16 f16_from_f32(F32 value)
{
    F16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
}

#else

PORTABLE F32 f32_from_f16(F16 half)
{
    U32 magnitude = (U32)(half & 0x7FFF) << 13;
    U32 normal = magnitude + ((127 - 15) << 23);
    U32 subnormal = f32_bits((F32)(I32)(half & 0x3FF) * 5.9604644775390625e-8f); /* units of 2^-24 */
    U32 bits = magnitude >= 31 << 23 ? magnitude | 0x7F800000 : magnitude >= 1 << 23 ? normal : subnormal;
    return f32_from_bits(bits | (U32)(half & 0x8000) << 16);
}

/* Rounds to nearest even. */
PORTABLE F16 f16_from_f32(F32 value)
{
    U32 magnitude = f32_bits(value) & 0x7FFFFFFF;
    /* Floats from 0.5 to 1 are 2^-24 apart, as f16 subnormals are: the addition does the rounding. */
    U32 subnormal = f32_bits(f32_from_bits(magnitude) + 0.5f) - f32_bits(0.5f);
    U32 normal = (magnitude - ((127 - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    U32 finite = magnitude < (127 - 14) << 23 ? subnormal : normal;
    U32 bits = magnitude > 0x7F800000 ? 0x7E00 : magnitude >= (127 + 16) << 23 ? 0x7C00 : finite;
    return (F16)(bits | (f32_bits(value) >> 16 & 0x8000));
}

#endif

PORTABLE F32 f32_from_bf16(BF16 half)
{
    return f32_from_bits((U32)half << 16);
}

/* Rounds to nearest even. */
PORTABLE BF16 bf16_from_f32(F32 value)
{
    U32 bits = f32_bits(value);
    U32 rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    return (BF16)((bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : rounded);
}

/* An f64 as an f32 whose lowest bit is set if it is inexact. Rounding that f32 to 16 bits then gives the same result as
 * rounding the f64 directly. */
PORTABLE F32 f32_rounded_to_odd(F64 value)
{
    F32 nearest = (F32)value;
    bool went_outward = fabs((F64)nearest) > fabs(value);
    return f32_from_bits((f32_bits(nearest) - went_outward) | ((F64)nearest != value));
}
