/* number/avx512/powers.h: powers of ten, and decimals rounded to f64. The tables fit in registers, since a gather from
 * memory costs more than all the rest. */
#pragma once

#include "number/avx512/words.h"

enum { POWER_REACH = 128 }; /* exponents run from -POWER_REACH to POWER_REACH - 1 */

/* high + low, where `low` is about the error of rounding the sum to one f64. */
typedef struct {
    Floats high, low;
} FloatSums;

/* The entry that the lowest four bits of each index name. */
ALWAYS_INLINE Floats look_up(const F64 table[16], Words indexes)
{
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)indexes, _mm512_loadu_pd(table + WORD_LANES));
}

ALWAYS_INLINE Mask has_power(Words exponents)
{
    return lanes_below(exponents + POWER_REACH, 2 * (U64)POWER_REACH);
}

#define SIXTEENTH_POWERS(X)                                                                                            \
    X(1e0), X(1e16), X(1e32), X(1e48), X(1e64), X(1e80), X(1e96), X(1e112), X(1e-128), X(1e-112), X(1e-96), X(1e-80),  \
        X(1e-64), X(1e-48), X(1e-32), X(1e-16)
#define AS_F64(literal) (literal)
#define LOST_IN_F64(literal) (F64)(literal##Q - (literal)) /* Q makes a literal of 113 bits */

/* 10^exponents, to within a part in 2^104. From 10^0 to 10^22, `high` alone is exact. */
ALWAYS_INLINE FloatSums powers_of_ten(Words exponents)
{
    static const F64 highs[] = {SIXTEENTH_POWERS(AS_F64)}, lows[] = {SIXTEENTH_POWERS(LOST_IN_F64)};
    static const F64 smalls[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    Floats large = look_up(highs, exponents >> 4), small = look_up(smalls, exponents), high = large * small;
    return (FloatSums){high,
                       _mm512_fmadd_pd(look_up(lows, exponents >> 4), small, _mm512_fmsub_pd(large, small, high))};
}

/* 10^0 to 10^19. */
ALWAYS_INLINE Words integer_powers(Words exponents)
{
    return (Words)_mm512_cvttpd_epu64(powers_of_ten(exponents).high);
}

ALWAYS_INLINE FloatSums times_power(Floats floats, FloatSums powers)
{
    Floats high = floats * powers.high;
    return (FloatSums){high, _mm512_fmadd_pd(floats, powers.low, _mm512_fmsub_pd(floats, powers.high, high))};
}

/* The f64 nearest to digits * 10^exponents, for digits below 10^19. Clears the lanes of `is_sure` in which that is too
 * near halfway between two floats to tell, or the exponent is out of reach. */
ALWAYS_INLINE Floats nearest_floats(Words digits, Words exponents, Mask *is_sure)
{
    FloatSums powers = powers_of_ten(exponents);
    Floats rounded = _mm512_cvtepu64_pd((__m512i)digits);
    Floats rest = _mm512_cvtepi64_pd((__m512i)(digits - (Words)_mm512_cvttpd_epu64(rounded)));
    FloatSums product = times_power(rounded, powers);
    Floats low = _mm512_fmadd_pd(rest, powers.high, product.low), margin = product.high * 0x1p-96;
    Floats above = product.high + (low + margin), below = product.high + (low - margin);
    *is_sure &= _mm512_mask_cmp_pd_mask(has_power(exponents), above, below, _CMP_EQ_OQ);
    return above;
}
