/* format/byte_vectors.h: the few steps of reading text that need intrinsics. Without AVX2 they are plain loops. */
#pragma once

#include "values.h"

#include <stddef.h>

enum { BLOCK_BYTES = 64 };

/* block_matches(block, byte)   a bit for each of the block's bytes that is `byte`
 * odd_bits_so_far(bits)        bit i says whether bits 0 to i have an odd number set
 */

#ifdef __AVX2__

#include <immintrin.h>

typedef struct {
    __m256i low, high;
} Block;

static inline Block block_load(const uint8_t *text)
{
    return (Block){_mm256_loadu_si256((const __m256i *)text), _mm256_loadu_si256((const __m256i *)text + 1)};
}

static inline U64 block_matches(Block block, uint8_t byte)
{
    __m256i wanted = _mm256_set1_epi8((char)byte);
    U64 low = (U32)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.low, wanted));
    U64 high = (U32)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.high, wanted));
    return high << 32 | low;
}

static inline U64 odd_bits_so_far(U64 bits)
{
    return (U64)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((I64)bits), _mm_set1_epi8(-1), 0));
}

/* 64 for no bits. */
static inline unsigned lowest_bit(U64 bits)
{
    return (unsigned)_tzcnt_u64(bits);
}

#else

typedef const uint8_t *Block;

static inline Block block_load(const uint8_t *text)
{
    return text;
}

static inline U64 block_matches(Block block, uint8_t byte)
{
    U64 bits = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        bits |= (U64)(block[i] == byte) << i;
    return bits;
}

static inline U64 odd_bits_so_far(U64 bits)
{
    for (unsigned distance = 1; distance < BLOCK_BYTES; distance *= 2)
        bits ^= bits << distance;
    return bits;
}

static inline unsigned lowest_bit(U64 bits)
{
    return bits ? (unsigned)__builtin_ctzll(bits) : BLOCK_BYTES;
}

#endif
