/* formats/text/bytes/byte_vectors.h: the few steps of reading text that need intrinsics. Without AVX2 or NEON they are
 * plain loops. */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

enum { BLOCK_BYTES = 64 };

/* block_matches(block, byte)   a bit for each of the block's bytes that is `byte`
 * odd_bits_so_far(bits)        bit i says whether bits 0 to i have an odd number set
 * lowest_bit(bits)             the index of the lowest set bit; 64 for no bits
 */

#ifdef VBMI2_BUILD

#include <immintrin.h>

typedef __m512i Block;

static inline Block block_load(const uint8_t *text)
{
    return _mm512_loadu_si512(text);
}

static inline U64 block_matches(Block block, uint8_t byte)
{
    return _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8((char)byte));
}

#elif defined(__AVX2__)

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

#elif defined(__aarch64__)

#include <arm_neon.h>

/* Byte 4i + j is lane i of vector j. */
typedef uint8x16x4_t Block;

static inline Block block_load(const uint8_t *text)
{
    return vld4q_u8(text);
}

/* NEON has no instruction that takes a bit from each lane. Shifts insert the four vectors' masks into one another,
 * until each half of lane i has the bits of bytes 4i to 4i + 3. Narrowing then takes a half of each lane. */
static inline U64 block_matches(Block block, uint8_t byte)
{
    uint8x16_t wanted = vdupq_n_u8(byte);
    uint8x16_t low = vsriq_n_u8(vceqq_u8(block.val[1], wanted), vceqq_u8(block.val[0], wanted), 1);
    uint8x16_t high = vsriq_n_u8(vceqq_u8(block.val[3], wanted), vceqq_u8(block.val[2], wanted), 1);
    uint8x16_t fours = vsriq_n_u8(high, low, 2);
    return vget_lane_u64((uint64x1_t)vshrn_n_u16((uint16x8_t)vsriq_n_u8(fours, fours, 4), 4), 0);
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

#endif

#ifdef __AVX2__

static inline U64 odd_bits_so_far(U64 bits)
{
    return (U64)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((I64)bits), _mm_set1_epi8(-1), 0));
}

static inline unsigned lowest_bit(U64 bits)
{
    return (unsigned)_tzcnt_u64(bits);
}

#else

/* ARM's carry-less product of words is an extension, but each of these steps is one instruction there. */
static inline U64 odd_bits_so_far(U64 bits)
{
#pragma GCC unroll 6
    for (unsigned step = 0; step < 6; step++)
        bits ^= bits << (1 << step);
    return bits;
}

static inline unsigned lowest_bit(U64 bits)
{
    return bits ? (unsigned)__builtin_ctzll(bits) : BLOCK_BYTES;
}

#endif

static inline U64 first_bits(size_t count)
{
    return ((U64)1 << count) - 1;
}

static inline size_t count_bits(U64 bits)
{
    return (size_t)__builtin_popcountll(bits);
}
