/* cpu/narrow.h: wide masks to one-byte flags. For AVX2 the compiler's own way takes three times the instructions. */
#pragma once

#include "values.h"

enum { BLOCK = 64 }; /* elements that a loop takes at a time */

#if defined(__AVX2__) && !defined(__AVX512F__)
#include <immintrin.h>

enum { NARROWS_BY_HAND = 1 };

/* Eight masks as 32-bit lanes. Those of 64 bits come out in the order 0 1 4 5 2 3 6 7. */
static inline __m256i eight_masks(const __m256i *masks, size_t size, size_t place)
{
    return size == 4 ? masks[place] : _mm256_packs_epi32(masks[2 * place], masks[2 * place + 1]);
}

/* BLOCK masks of 4 or 8 bytes, each all zeros or all ones. Packing works within 128-bit halves, so the flags need
 * putting back in order afterwards. */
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

#else

enum { NARROWS_BY_HAND = 0 };

/* Named only in branches that are then compiled away. */
#define narrow_masks(masks, size, flags) (void)(masks)

#endif
