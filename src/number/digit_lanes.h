/* number/digit_lanes.h: a word of digit_words.h in each lane, converted by the same methods. Needs HAS_LANES. */
#pragma once

#include "base/lanes.h"

static inline Lanes is_zero(Lanes words)
{
    return is_equal(words, WORDS(0));
}

/* How many bytes of each lane of `mask` are set. */
static inline Lanes count_of(Lanes mask)
{
    return sum_bytes(mask & BYTES(1));
}

/* How many zeros the eight digits end with. */
static inline Lanes trailing_zeros(Lanes digits)
{
    digits |= digits >> 8;
    digits |= digits >> 16;
    return count_of(equal_bytes(digits | digits >> 32, WORDS(0)));
}

static inline Lanes to_integers(Lanes digits)
{
    Lanes fours = four_digit_values(digits);
    return low_products(fours, WORDS(10000)) + (fours >> 32);
}

static inline Lanes to_digits(Lanes values)
{
    Lanes upper = low_products(values, WORDS(3518437209)) >> 45; /* 2^45 / 10000 */
    Lanes fours = upper | (values - low_products(upper, WORDS(10000))) << 32;
    ShortLanes hundreds = (ShortLanes)high_products(fours, 5243) >> 3;
    Lanes pairs = (Lanes)hundreds | (fours - (Lanes)(hundreds * 100)) << 16;
    ShortLanes tens = (ShortLanes)high_products(pairs, 6554);
    return (Lanes)tens | (pairs - (Lanes)(tens * 10)) << 8;
}
