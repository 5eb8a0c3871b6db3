/* number/number_lanes.h: four NUMBERs in AVX2 registers. */
#pragma once

#include "values.h"

#include <immintrin.h>

typedef __m256i Lanes; /* of 64 bits */

typedef struct {
    Lanes digits, tags;
} NumberLanes;

static inline NumberLanes number_lanes_load(const NUMBER *numbers)
{
    const __m128i_u *in = (const __m128i_u *)numbers;
    Lanes even = _mm256_loadu2_m128i(in + 2, in), odd = _mm256_loadu2_m128i(in + 3, in + 1);
    return (NumberLanes){_mm256_unpacklo_epi64(even, odd), _mm256_unpackhi_epi64(even, odd)};
}

/* Stores each lane of `firsts` with the same of `seconds` after it. */
static inline void store_pairs(Lanes firsts, Lanes seconds, uint8_t *out, size_t stride)
{
    _mm256_storeu2_m128i((__m128i_u *)(out + 2 * stride), (__m128i_u *)out, _mm256_unpacklo_epi64(firsts, seconds));
    _mm256_storeu2_m128i((__m128i_u *)(out + 3 * stride), (__m128i_u *)(out + stride),
                         _mm256_unpackhi_epi64(firsts, seconds));
}
