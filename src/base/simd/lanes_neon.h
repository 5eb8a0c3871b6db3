/* base/simd/lanes_neon.h: the functions that lanes.h lists, on two words, in baseline ARMv8-A. Include lanes.h, not
 * this file. */
#pragma once

#include "kernels/value/values.h"

#include <arm_neon.h>

enum { LANE_COUNT = 2 };

typedef uint64x2_t Lanes;

typedef struct {
    Lanes firsts, seconds;
} LanePairs;

#define DEFINE_LANE_STEP(name, intrinsic, Parts)                                                                       \
    static inline Lanes name(Lanes a, Lanes b)                                                                         \
    {                                                                                                                  \
        return (Lanes)intrinsic((Parts)a, (Parts)b);                                                                   \
    }

DEFINE_LANE_STEP(small_min, vminq_u32, uint32x4_t)
DEFINE_LANE_STEP(small_max, vmaxq_u32, uint32x4_t)
DEFINE_LANE_STEP(max_bytes, vmaxq_u8, uint8x16_t)
DEFINE_LANE_STEP(excess_bytes, vqsubq_u8, uint8x16_t)

/* NEON's shift reads only a count's low byte, and shifts right if that is negative. So counts from 64 on need a
 * mask. */
static inline Lanes shift_up(Lanes a, Lanes counts)
{
    return vshlq_u64(a, (int64x2_t)counts) & vcltq_u64(counts, vdupq_n_u64(64));
}

static inline Lanes shift_down(Lanes a, Lanes counts)
{
    return vshlq_u64(a, (int64x2_t)-counts) & vcltq_u64(counts, vdupq_n_u64(64));
}

static inline Lanes low_products(Lanes a, Lanes b)
{
    return vmull_u32(vmovn_u64(a), vmovn_u64(b));
}

static inline Lanes high_products(Lanes a, U16 factor)
{
    uint32x4_t low = vmull_n_u16(vget_low_u16((uint16x8_t)a), factor), high = vmull_high_n_u16((uint16x8_t)a, factor);
    return (Lanes)vuzp2q_u16((uint16x8_t)low, (uint16x8_t)high);
}

/* The table is looked up by the byte: exponent 2 takes bytes 8, 9, 10 and 11. */
static inline Lanes small_powers(Lanes exponents)
{
    const uint8x16x2_t powers = {
        {(uint8x16_t)(uint32x4_t){1, 10, 100, 1000}, (uint8x16_t)(uint32x4_t){10000, 100000, 1000000, 10000000}}};
    return (Lanes)vqtbl2q_u8(powers, (uint8x16_t)((uint32x4_t)exponents * 0x04040404 + 0x03020100));
}

static inline Lanes choose_bytes(Lanes mask, Lanes a, Lanes b)
{
    return vbslq_u64(mask, a, b);
}

static inline Lanes sum_bytes(Lanes a)
{
    return vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)a)));
}

static inline Lanes four_digit_values(Lanes digits)
{
    uint16x8_t pairs = (uint16x8_t)digits * (10 << 8 | 1) >> 8;
    return (Lanes)((uint32x4_t)pairs * (100 << 16 | 1) >> 16);
}

static inline U32 lane_bits(Lanes mask)
{
    return (U32)vaddvq_u64(mask & (Lanes){1, 2});
}

static inline bool all_zero(Lanes a)
{
    return !vget_lane_u64((uint64x1_t)vqmovn_u64(a), 0);
}

static inline Lanes load_words(const U8 *text, const U32 offsets[LANE_COUNT])
{
    return (Lanes)vcombine_u8(vld1_u8(text + offsets[0]), vld1_u8(text + offsets[1]));
}

static inline LanePairs load_pairs(const void *in)
{
    Lanes even = (Lanes)vld1q_u8(in), odd = (Lanes)vld1q_u8((const U8 *)in + sizeof(Lanes));
    return (LanePairs){vzip1q_u64(even, odd), vzip2q_u64(even, odd)};
}

static inline void store_pairs(Lanes firsts, Lanes seconds, U8 *out, size_t stride)
{
    vst1q_u8(out, (uint8x16_t)vzip1q_u64(firsts, seconds));
    vst1q_u8(out + stride, (uint8x16_t)vzip2q_u64(firsts, seconds));
}

/* Narrowing leaves four bits of each byte's mask. */
static inline U64 common_prefix_bytes(const U8 *a, const U8 *b)
{
    uint8x16_t equal = vceqq_u8(vld1q_u8(a), vld1q_u8(b));
    U64 unequal = ~vget_lane_u64((uint64x1_t)vshrn_n_u16((uint16x8_t)equal, 4), 0);
    return unequal ? (U64)__builtin_ctzll(unequal) / 4 : sizeof equal;
}
