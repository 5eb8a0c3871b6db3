/* number/avx512/arithmetic.h: untyped numbers that are long, or are floats, eight at a time. Needs AVX-512 F and DQ. */
#pragma once

#include "kernels/value/number_math.h"
#include "number/avx512/powers.h"

ALWAYS_INLINE Mask are_decimals(NumberWords numbers)
{
    return lanes_below(numbers.tags, NUMBER_MAX_DECIMALS + 1);
}

/* As `number_to_f64`. Clears the lanes of `is_sure` that need that function. */
ALWAYS_INLINE Floats floats_of_numbers(NumberWords numbers, Mask *is_sure)
{
    Mask is_float = lanes_equal(numbers.tags, NUMBER_FLOAT), is_rounded = are_decimals(numbers);
    if (is_float == EVERY_LANE)
        return (Floats)numbers.bits;
    Words magnitudes = (Words)nearest_floats(absolute(numbers.bits), -numbers.tags, &is_rounded);
    *is_sure &= is_float | is_rounded;
    return (Floats)choose(is_float, numbers.bits, magnitudes | (numbers.bits & each_word(1ull << 63)));
}

/* The lanes that f64 might round although they have no point: see `number_refuses_f64`. */
ALWAYS_INLINE Mask are_long_integers(NumberWords numbers)
{
    return ~lanes_nonzero(numbers.tags) & lanes_nonzero(absolute(numbers.bits) >> 53);
}

/* Times the inverse of 5, a multiple of 10 becomes twice its tenth, and any other number is odd or larger. */
ALWAYS_INLINE Mask end_in_zero(Words digits)
{
    Words fifths = absolute(digits) * each_word(0xCCCCCCCCCCCCCCCD);
    return lanes_below(fifths >> 1 | fifths << 63, UINT64_MAX / 10 + 1);
}

/* As `number_sum` without wrapping. `is_sure` gets the lanes that are right. An exact sum may overflow on its way, so
 * the same sum in floats tells whether it fits. */
ALWAYS_INLINE NumberWords number_sums(NumberWords a, NumberWords b, bool subtract, Mask *is_sure)
{
    Mask are_exact = are_decimals(a) & are_decimals(b), fits = 0, overflows = 0;
    NumberWords sums = {a.bits, greater(a.tags, b.tags)};
    if (are_exact) {
        Floats a_power = powers_of_ten(sums.tags - a.tags).high, b_power = powers_of_ten(sums.tags - b.tags).high;
        Floats a_size = _mm512_cvtepi64_pd((__m512i)a.bits) * a_power,
               b_size = _mm512_cvtepi64_pd((__m512i)b.bits) * b_power;
        Floats sizes = _mm512_abs_pd(subtract ? a_size - b_size : a_size + b_size);
        Words left = a.bits * (Words)_mm512_cvttpd_epi64(a_power), right = b.bits * (Words)_mm512_cvttpd_epi64(b_power);
        sums.bits = subtract ? left - right : left + right;
        fits = are_exact & floats_below(sizes, 0x1.FFFFp62);
        if (fits == EVERY_LANE) {
            *is_sure = fits;
            return sums;
        }
        /* A sum that is too long stays exact if it ends in 0, as it does only if the operand with more decimals does.
         */
        overflows = ~floats_below(sizes, 0x1.0001p63) & lanes_nonzero(a.tags ^ b.tags) &
                    ~end_in_zero(choose(lanes_nonzero(a.tags ^ sums.tags), b.bits, a.bits));
    }
    Mask is_float = (~are_exact | overflows) & ~are_long_integers(a) & ~are_long_integers(b);
    Floats left = floats_of_numbers(a, &is_float), right = floats_of_numbers(b, &is_float);
    Floats floats = subtract ? left - right : left + right;
    *is_sure =
        fits | (is_float & _mm512_cmp_pd_mask(floats, floats, _CMP_ORD_Q)); /* the bits of a NaN depend on order */
    return (NumberWords){choose(fits, sums.bits, (Words)floats), choose(fits, sums.tags, each_word(NUMBER_FLOAT))};
}

/* Sets `out` to a + b or a - b, for a multiple of eight and up to 64 rows. */
ALWAYS_INLINE void avx512_add_numbers(NUMBER *out, const NUMBER *a, const NUMBER *b, size_t count, bool subtract)
{
    U64 unsure = 0;
    for (size_t row = 0; row < count; row += WORD_LANES) {
        Mask is_sure;
        NumberWords left = load_number_words(a + row, EVERY_LANE), right = load_number_words(b + row, EVERY_LANE);
        store_number_words(number_sums(left, right, subtract, &is_sure), out + row);
        unsure |= (U64)(Mask)~is_sure << row;
    }
    for (; unsure; unsure &= unsure - 1) {
        size_t row = (size_t)__builtin_ctzll(unsure);
        out[row] = number_sum(a[row], b[row], subtract, false);
    }
}
