/* format/byte_vectors.h: the few steps of reading text that need intrinsics. Without AVX2 they are plain loops. */
#pragma once

#include "values.h"

#include <stddef.h>

enum { BLOCK_BYTES = 64, DIGITS_BYTES = 16 };

/* 12.50 is {1250, 2, true}. */
typedef struct {
    U64 digits;
    unsigned places;
    bool has_point;
} PlainDecimal;

/* block_matches(block, byte)   a bit for each of the block's bytes that is `byte`; none if that is negative
 * odd_bits_so_far(bits)        bit i says whether bits 0 to i have an odd number set
 * read_digits(text, length, point, decimal)
 *                              false unless the text is digits, with at most one point. It has 1 to DIGITS_BYTES bytes,
 *                              and that many can be read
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

static inline U64 block_matches(Block block, int byte)
{
    __m256i wanted = _mm256_set1_epi8((char)byte);
    U64 low = (U32)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.low, wanted));
    U64 high = (U32)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block.high, wanted));
    return byte < 0 ? 0 : high << 32 | low;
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

/* One shuffle moves the digits to the right end and closes the gap of the point. Then neighbours are joined in pairs,
 * as in digit_words.h. */
static inline bool read_digits(const uint8_t *text, unsigned length, uint8_t point, PlainDecimal *decimal)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)text);
    unsigned points = _bzhi_u32((unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)point))), length);
    unsigned after_point = 32 - _lzcnt_u32(points); /* 0 without one */
    __m128i from = _mm_add_epi8(_mm_setr_epi8(-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1),
                                _mm_set1_epi8((char)length));
    from = _mm_add_epi8(from, _mm_cmpgt_epi8(_mm_set1_epi8((char)after_point), from));
    __m128i digits = _mm_shuffle_epi8(_mm_sub_epi8(bytes, _mm_set1_epi8('0')), from);
    __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
    __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    U64 eights =
        (U64)_mm_cvtsi128_si64(_mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000)));
    *decimal =
        (PlainDecimal){(U32)eights * 100000000ULL + (eights >> 32), points ? length - after_point : 0, points != 0};
    return !_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x80 - 10))) & (length > (points != 0));
}

#else

typedef const uint8_t *Block;

static inline Block block_load(const uint8_t *text)
{
    return text;
}

static inline U64 block_matches(Block block, int byte)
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

static inline bool read_digits(const uint8_t *text, unsigned length, uint8_t point, PlainDecimal *decimal)
{
    *decimal = (PlainDecimal){0};
    for (unsigned i = 0; i < length; i++) {
        bool is_point = text[i] == point && !decimal->has_point;
        if (!is_point && (text[i] < '0' || text[i] > '9'))
            return false;
        decimal->digits = is_point ? decimal->digits : decimal->digits * 10 + (text[i] - '0');
        decimal->places += decimal->has_point;
        decimal->has_point |= is_point;
    }
    return length > decimal->has_point;
}

#endif
