/* number/avx512/words.h: eight 64-bit lanes and their masks, for the files of this folder. Needs AVX-512.
 *
 * Unlike those of base/simd/lanes.h, a mask here has one bit for each lane. C's operators work on Words and Floats.
 */
#pragma once

#include "base/inline.h"
#include "kernels/value/values.h"

#include <immintrin.h>

enum { WORD_LANES = 8, EVERY_LANE = 0xFF };

typedef U64 Words __attribute__((vector_size(64)));
typedef I64 SignedWords __attribute__((vector_size(64)));
typedef U32 Halves __attribute__((vector_size(64)));
typedef U16 Shorts __attribute__((vector_size(64)));
typedef __m512d Floats;
typedef __mmask8 Mask;

/* The two halves of eight NUMBERs. */
typedef struct {
    Words bits, tags;
} NumberWords;

/* Hides a constant from gcc, which would make it anew in each turn of a loop, or multiply by it with many shifts. */
ALWAYS_INLINE Words opaque(Words constant)
{
    __asm__("" : "+v"(constant));
    return constant;
}

ALWAYS_INLINE Words each_word(U64 value)
{
    return opaque((Words){0} + value);
}

ALWAYS_INLINE Words each_byte(U8 value)
{
    return opaque((Words)_mm512_set1_epi8((char)value));
}

/* The first `count` lanes, or all of them. */
ALWAYS_INLINE Mask first_lanes(size_t count)
{
    return count < WORD_LANES ? (Mask)((1u << count) - 1) : EVERY_LANE;
}

ALWAYS_INLINE Words choose(Mask mask, Words where_set, Words where_clear)
{
    return (Words)_mm512_mask_blend_epi64(mask, (__m512i)where_clear, (__m512i)where_set);
}

ALWAYS_INLINE Words only_in(Mask mask, Words words)
{
    return (Words)_mm512_maskz_mov_epi64(mask, (__m512i)words);
}

ALWAYS_INLINE Words choose_each_byte(__mmask64 mask, Words where_set, Words where_clear)
{
    return (Words)_mm512_mask_blend_epi8(mask, (__m512i)where_clear, (__m512i)where_set);
}

/* Compares the lanes as unsigned numbers. */
ALWAYS_INLINE Mask lanes_below(Words words, U64 limit)
{
    return _mm512_cmplt_epu64_mask((__m512i)words, (__m512i)each_word(limit));
}

ALWAYS_INLINE Mask lanes_equal(Words words, U64 value)
{
    return _mm512_cmpeq_epu64_mask((__m512i)words, (__m512i)each_word(value));
}

ALWAYS_INLINE Mask lanes_nonzero(Words words)
{
    return _mm512_test_epi64_mask((__m512i)words, (__m512i)words);
}

ALWAYS_INLINE Mask lanes_negative(Words words)
{
    return _mm512_movepi64_mask((__m512i)words);
}

ALWAYS_INLINE Mask floats_below(Floats floats, F64 limit)
{
    return _mm512_cmp_pd_mask(floats, _mm512_set1_pd(limit), _CMP_LT_OQ);
}

ALWAYS_INLINE Words lesser(Words a, Words b)
{
    return (Words)_mm512_min_epu64((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE Words greater(Words a, Words b)
{
    return (Words)_mm512_max_epu64((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE Words absolute(Words words)
{
    return (Words)_mm512_abs_epi64((__m512i)words);
}

/* Multiplies the low 32 bits of each lane. */
ALWAYS_INLINE Words low_times(Words words, U32 factor)
{
    return (Words)_mm512_mul_epu32((__m512i)words, (__m512i)each_word(factor));
}

/* 64 for a lane that is 0. */
ALWAYS_INLINE Words leading_zero_bits(Words words)
{
    return (Words)_mm512_lzcnt_epi64((__m512i)words);
}

/* Each lane's lowest byte, in all its bytes. */
ALWAYS_INLINE Words spread_low_byte(Words words)
{
    const U64 eights = 0x0808080808080808;
    return (Words)_mm512_shuffle_epi8((__m512i)words, (__m512i)(Words){0, eights, 0, eights, 0, eights, 0, eights});
}

ALWAYS_INLINE Words reversed_bytes(Words words)
{
    const U64 even = 0x0001020304050607, odd = 0x08090A0B0C0D0E0F;
    return (Words)_mm512_shuffle_epi8((__m512i)words, (__m512i)(Words){even, odd, even, odd, even, odd, even, odd});
}

/* Loads the NUMBERs of the lanes in `wanted`. The other lanes get the integer 0. */
ALWAYS_INLINE NumberWords load_number_words(const NUMBER *numbers, Mask wanted)
{
    const Words evens = {0, 2, 4, 6, 8, 10, 12, 14};
    U32 halves = _pdep_u32(wanted, 0x5555) * 3;
    __m512i first = _mm512_maskz_loadu_epi64((Mask)halves, numbers);
    __m512i second = _mm512_maskz_loadu_epi64((Mask)(halves >> WORD_LANES), numbers + WORD_LANES / 2);
    return (NumberWords){(Words)_mm512_permutex2var_epi64(first, (__m512i)evens, second),
                         (Words)_mm512_permutex2var_epi64(first, (__m512i)(evens + 1), second)};
}

ALWAYS_INLINE void store_number_words(NumberWords words, NUMBER *numbers)
{
    const Words pairs = {0, 8, 1, 9, 2, 10, 3, 11};
    __m512i bits = (__m512i)words.bits, tags = (__m512i)words.tags;
    _mm512_storeu_si512(numbers, _mm512_permutex2var_epi64(bits, (__m512i)pairs, tags));
    _mm512_storeu_si512(numbers + WORD_LANES / 2, _mm512_permutex2var_epi64(bits, (__m512i)(pairs + 4), tags));
}
