/* base/simd/lanes_avx2.h: the functions that lanes.h lists, on four words. Include lanes.h, not this file. */
#pragma once

#include "kernels/value/values.h"

#include <immintrin.h>

enum { LANE_COUNT = 4 };

typedef U64 Lanes __attribute__((vector_size(LANE_COUNT * sizeof(U64))));

typedef struct {
    Lanes firsts, seconds;
} LanePairs;

#define DEFINE_LANE_STEP(name, intrinsic)                                                                              \
    static inline Lanes name(Lanes a, Lanes b)                                                                         \
    {                                                                                                                  \
        return (Lanes)intrinsic((__m256i)a, (__m256i)b);                                                               \
    }

DEFINE_LANE_STEP(shift_up, _mm256_sllv_epi64)
DEFINE_LANE_STEP(shift_down, _mm256_srlv_epi64)
DEFINE_LANE_STEP(low_products, _mm256_mul_epu32)
DEFINE_LANE_STEP(small_min, _mm256_min_epu32)
DEFINE_LANE_STEP(small_max, _mm256_max_epu32)
DEFINE_LANE_STEP(max_bytes, _mm256_max_epu8)
DEFINE_LANE_STEP(excess_bytes, _mm256_subs_epu8)

static inline Lanes high_products(Lanes a, U16 factor)
{
    return (Lanes)_mm256_mulhi_epu16((__m256i)a, _mm256_set1_epi16((I16)factor));
}

static inline Lanes small_powers(Lanes exponents)
{
    __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return (Lanes)_mm256_permutevar8x32_epi32(powers, (__m256i)exponents);
}

static inline Lanes choose_bytes(Lanes mask, Lanes a, Lanes b)
{
    return (Lanes)_mm256_blendv_epi8((__m256i)b, (__m256i)a, (__m256i)mask);
}

static inline Lanes sum_bytes(Lanes a)
{
    return (Lanes)_mm256_sad_epu8((__m256i)a, _mm256_setzero_si256());
}

static inline Lanes four_digit_values(Lanes digits)
{
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(1 << 8 | 10));
    return (Lanes)_mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
}

static inline U32 lane_bits(Lanes mask)
{
    return (U32)_mm256_movemask_pd((__m256d)mask);
}

static inline bool all_zero(Lanes a)
{
    return _mm256_testz_si256((__m256i)a, (__m256i)a);
}

static inline __m256i word_in_every_lane(const U8 *text)
{
    I64 word;
    memcpy(&word, text, sizeof word);
    return _mm256_set1_epi64x(word);
}

/* Blends are cheaper than insertions, and than a gather. */
static inline Lanes load_words(const U8 *text, const U32 offsets[LANE_COUNT])
{
    __m256i low =
        _mm256_blend_epi32(word_in_every_lane(text + offsets[0]), word_in_every_lane(text + offsets[1]), 0x0C);
    __m256i high =
        _mm256_blend_epi32(word_in_every_lane(text + offsets[2]), word_in_every_lane(text + offsets[3]), 0xC0);
    return (Lanes)_mm256_blend_epi32(low, high, 0xF0);
}

static inline LanePairs load_pairs(const void *in)
{
    const __m128i_u *pairs = in;
    __m256i even = _mm256_loadu2_m128i(pairs + 2, pairs), odd = _mm256_loadu2_m128i(pairs + 3, pairs + 1);
    return (LanePairs){(Lanes)_mm256_unpacklo_epi64(even, odd), (Lanes)_mm256_unpackhi_epi64(even, odd)};
}

static inline void store_pairs(Lanes firsts, Lanes seconds, U8 *out, size_t stride)
{
    _mm256_storeu2_m128i((__m128i_u *)(out + 2 * stride), (__m128i_u *)out,
                         _mm256_unpacklo_epi64((__m256i)firsts, (__m256i)seconds));
    _mm256_storeu2_m128i((__m128i_u *)(out + 3 * stride), (__m128i_u *)(out + stride),
                         _mm256_unpackhi_epi64((__m256i)firsts, (__m256i)seconds));
}

static inline U64 common_prefix_bytes(const U8 *a, const U8 *b)
{
    __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i_u *)a), _mm_loadu_si128((const __m128i_u *)b));
    return _tzcnt_u32(~(U32)_mm_movemask_epi8(equal));
}
