/* cpu/shortcuts.h: operations on untyped numbers and text, in forms without branches for what real data is mostly like.
 * The compiler cannot vectorise their general forms. */
#pragma once

#include "base/inline.h"
#include "cpu/narrow.h"
#include "program/program.h"

/* take_shortcut(op, type, out, a, b) computes a BLOCK. If it returns false, the general form must do so instead. */

#ifdef __AVX2__

#include "number/number_lanes.h"

/* Gives the digits up to 7 more places. Sets bits of `unusual` unless they then stay below 2^61. */
static inline Lanes lined_up(NumberLanes numbers, Lanes places, Lanes *unusual)
{
    Lanes more = places - numbers.tags, spare = _mm256_slli_epi64(more, 2);
    Lanes biased = _mm256_add_epi64(numbers.digits, _mm256_srlv_epi64(_mm256_set1_epi64x(1LL << 61), spare));
    *unusual |= _mm256_srli_epi64(more, 3) | _mm256_srlv_epi64(biased, 62 - spare);
    Lanes factors =
        _mm256_permutevar8x32_epi32(_mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000), more);
    return _mm256_add_epi64(_mm256_mul_epu32(numbers.digits, factors),
                            _mm256_slli_epi64(_mm256_mul_epu32(_mm256_srli_epi64(numbers.digits, 32), factors), 32));
}

ALWAYS_INLINE bool combine_numbers(Operator op, void *out, const NUMBER *a, const NUMBER *b, bool are_alike)
{
    Lanes unusual = _mm256_setzero_si256(), most_places = unusual;
    for (size_t i = 0; i < BLOCK; i += 4) {
        NumberLanes left = number_lanes_load(a + i), right = number_lanes_load(b + i);
        Lanes places = _mm256_max_epu32(left.tags, right.tags), x = left.digits, y = right.digits;
        if (are_alike) {
            Lanes bias = _mm256_set1_epi64x(1LL << 61);
            unusual |=
                (left.tags ^ right.tags) | _mm256_srli_epi64(_mm256_add_epi64(x, bias) | _mm256_add_epi64(y, bias), 62);
        } else {
            x = lined_up(left, places, &unusual);
            y = lined_up(right, places, &unusual);
        }
        most_places = _mm256_max_epu32(most_places, places);
        if (op == OP_ADD || op == OP_SUB) {
            Lanes digits = op == OP_ADD ? _mm256_add_epi64(x, y) : _mm256_sub_epi64(x, y);
            store_pairs(digits, places, (uint8_t *)((NUMBER *)out + i), sizeof(NUMBER));
            continue;
        }
        Lanes holds = op == OP_LESS         ? _mm256_cmpgt_epi64(y, x)
                      : op == OP_LESS_EQUAL ? _mm256_cmpgt_epi64(x, y)
                                            : _mm256_cmpeq_epi64(x, y);
        U32 bits = (U32)_mm256_movemask_pd((__m256d)holds) ^ (op == OP_LESS || op == OP_EQUAL ? 0 : 0xF);
        U32 flags = bits * 0x00204081 & 0x01010101; /* a bit to each byte */
        memcpy((BOOL *)out + i, &flags, sizeof flags);
    }
    unusual |= most_places > NUMBER_MAX_PLACES;
    return _mm256_testz_si256(unusual, unusual);
}

static inline bool texts_differ(STRING a, STRING b)
{
    static const U8 nothing[TEXT_OVERREAD];
    __m128i left = _mm_loadu_si128((const __m128i_u *)(a.bytes ? a.bytes : nothing));
    __m128i right = _mm_loadu_si128((const __m128i_u *)(b.bytes ? b.bytes : nothing));
    U64 alike = _tzcnt_u32(~(U32)_mm_movemask_epi8(_mm_cmpeq_epi8(left, right)));
    if (a.length > TEXT_OVERREAD)
        return a.length != b.length || alike < TEXT_OVERREAD || memcmp(a.bytes, b.bytes, a.length) != 0;
    return (a.length != b.length) | (alike < a.length);
}

ALWAYS_INLINE bool take_shortcut(Operator op, ScalarType type, void *out, const void *a, const void *b)
{
    bool tests_equality = op == OP_EQUAL || op == OP_UNEQUAL || op == OP_DIFFERS;
    if (type == TYPE_STRING && tests_equality) {
        for (size_t i = 0; i < BLOCK; i++)
            ((BOOL *)out)[i] = texts_differ(((const STRING *)a)[i], ((const STRING *)b)[i]) != (op == OP_EQUAL);
        return true;
    }
    if (type != TYPE_NUMBER)
        return false;
    const NUMBER *left = a, *right = b;
    if (op == OP_IS_LOST || op == OP_IS_NAN) {
        Lanes most = _mm256_setzero_si256();
        for (size_t i = 0; i < BLOCK; i += 2)
            most = _mm256_max_epu32(most, _mm256_loadu_si256((const __m256i_u *)(left + i)));
        memset(out, 0, BLOCK);
        return most[1] <= NUMBER_UNSIGNED && most[3] <= NUMBER_UNSIGNED;
    }
    return (tests_equality || op == OP_LESS || op == OP_LESS_EQUAL || op == OP_ADD || op == OP_SUB) &&
           ((left->tag == right->tag && combine_numbers(op, out, a, b, true)) || combine_numbers(op, out, a, b, false));
}

#else

#define take_shortcut(op, type, out, a, b) false

#endif
