/* cpu/vectors/narrow.h: narrows wide masks to one-byte flags. The compiler's own code for that takes up to three times
 * the instructions. */
#pragma once

#include "cpu/loops.h"

/* narrow_masks(masks, size, flags) takes BLOCK masks of 4 or 8 bytes, each all zeros or all ones. */

#if !SET_HAS_VECTORS

/* The scalar build calls this only in branches that are compiled away. */
#define narrow_masks(masks, size, flags) (void)(masks)

#elif defined(__AVX512F__)

#include <immintrin.h>

static inline __mmask16 sixteen_bits(const __m512i *masks, size_t size, size_t index)
{
    return size == 4
               ? _mm512_movepi32_mask(masks[index])
               : _mm512_kunpackb(_mm512_movepi64_mask(masks[2 * index + 1]), _mm512_movepi64_mask(masks[2 * index]));
}

static inline void narrow_masks(const void *masks, size_t size, void *flags)
{
    __mmask64 bits = _mm512_kunpackd(_mm512_kunpackw(sixteen_bits(masks, size, 3), sixteen_bits(masks, size, 2)),
                                     _mm512_kunpackw(sixteen_bits(masks, size, 1), sixteen_bits(masks, size, 0)));
    _mm512_storeu_si512(flags, _mm512_maskz_set1_epi8(bits, 1));
}

#elif defined(__AVX2__)

#include <immintrin.h>

/* Eight masks as 32-bit lanes. 64-bit masks come out in the order 0 1 4 5 2 3 6 7. */
static inline __m256i eight_masks(const __m256i *masks, size_t size, size_t index)
{
    return size == 4 ? masks[index] : _mm256_packs_epi32(masks[2 * index], masks[2 * index + 1]);
}

/* Packing works within 128-bit halves, so the flags need putting back in order afterwards. */
static inline void narrow_masks(const void *masks, size_t size, void *flags)
{
    for (size_t half = 0; half < 2; half++) {
        const __m256i *in = (const __m256i *)masks + half * size;
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(eight_masks(in, size, 0), eight_masks(in, size, 1)),
                                           _mm256_packs_epi32(eight_masks(in, size, 2), eight_masks(in, size, 3)));
        bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        if (size == 8)
            bytes = _mm256_shufflehi_epi16(_mm256_shufflelo_epi16(bytes, 0xD8), 0xD8);
        _mm256_storeu_si256((__m256i *)flags + half, _mm256_abs_epi8(bytes));
    }
}

#elif defined(__aarch64__)

#include <arm_neon.h>

/* Every byte of a mask is the same, so taking every second byte of two vectors halves the masks. */
static inline uint8x16_t four_masks(const uint8x16_t *masks, size_t size, size_t index)
{
    return size == 4 ? masks[index] : vuzp1q_u8(masks[2 * index], masks[2 * index + 1]);
}

static inline void narrow_masks(const void *masks, size_t size, void *flags)
{
#pragma GCC unroll 4
    for (size_t quarter = 0; quarter < 4; quarter++) {
        const uint8x16_t *in = (const uint8x16_t *)masks + quarter * size;
        uint8x16_t bytes = vuzp1q_u8(vuzp1q_u8(four_masks(in, size, 0), four_masks(in, size, 1)),
                                     vuzp1q_u8(four_masks(in, size, 2), four_masks(in, size, 3)));
        vst1q_u8((uint8_t *)flags + quarter * sizeof bytes, bytes & 1);
    }
}

#endif
