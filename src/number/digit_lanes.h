/* number/digit_lanes.h: a word of digit_words.h in each lane, converted by the same methods. Needs HAS_LANES. */
#pragma once

#include "base/simd/lanes.h"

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

/* Each lane is below 256. */
static inline Lanes in_every_byte(Lanes values)
{
    Lanes halves = low_products(values, WORDS(0x01010101));
    return halves | halves << 32;
}

/* A mask of the bytes of `places` that are below those of `limits`. All are below 128. */
static inline Lanes bytes_before(Lanes places, Lanes limits)
{
    typedef I8 SignedBytes __attribute__((vector_size(sizeof(Lanes))));
    return (Lanes)((SignedBytes)limits > (SignedBytes)places);
}

/* A word of a slot, with the point put in and what precedes the point moved one byte down. `next` is the slot's next
 * word, `places` numbers this word's bytes, and every byte of `point_places` has the number of the point's byte. */
static inline Lanes with_point(Lanes word, Lanes next, Lanes places, Lanes point_places, Lanes points)
{
    return choose_bytes(equal_bytes(point_places, places), points,
                        choose_bytes(bytes_before(places, point_places), word >> 8 | next << 56, word));
}

/* The Spans of the cells within their slots. `end` follows the last digit that is not 0; a point with no such digit
 * after it is left out. A lane that is 0 in the mask `is_printed` gets an empty cell. */
static inline Lanes cell_spans(Lanes start, Lanes point, Lanes end, Lanes is_printed)
{
    end = choose_bytes(is_greater(end, point + 1), end, point);
    return start | ((end - start) & is_printed) << 32;
}
