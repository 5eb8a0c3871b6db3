/* base/simd/lanes.h: a vector of 64-bit words, for code that is written once for AVX2 and NEON. Without either,
 * HAS_LANES is 0 and there is nothing else here.
 *
 * Lanes are unsigned, and C's operators work on them. A mask has all of a lane's bits set, or none. Each instruction
 * set's own header gives the type, LANE_COUNT, and the following functions.
 *
 *     shift_up(a, counts), shift_down     each lane by its own count; 0 from 64 on
 *     low_products(a, b)                  of the lanes' low 32 bits
 *     high_products(a, factor)            the upper half of each 16 bits' product
 *     small_min(a, b), small_max          for lanes below 2^32
 *     small_powers(exponents)             10^0 to 10^7, in the low 32 bits
 *     max_bytes(a, b)                     byte by byte
 *     excess_bytes(a, b)                  a - b byte by byte, or 0 where b is greater
 *     choose_bytes(mask, a, b)            a where the mask's byte is all ones, b where it is 0
 *     sum_bytes(a)                        of each lane
 *     four_digit_values(digits)           each four bytes of 0 to 9, the lowest first, as one number
 *     lane_bits(mask)                     a bit for each lane
 *     all_zero(a)
 *     load_words(text, offsets)           8 bytes from each offset
 *     load_pairs(in)                      splits LANE_COUNT pairs of words into firsts and seconds
 *     store_pairs(firsts, seconds, out, stride)
 *     common_prefix_bytes(a, b)           how many of 16 bytes agree before the first that does not
 */
#pragma once

#if defined(__AVX2__)
#include "base/simd/lanes_avx2.h"
#define HAS_LANES 1
#elif defined(__aarch64__)
#include "base/simd/lanes_neon.h"
#define HAS_LANES 1
#else
#define HAS_LANES 0
#endif

#if HAS_LANES

/* The bits of a Lanes, seen as other element types. */
typedef I64 SignedLanes __attribute__((vector_size(sizeof(Lanes))));
typedef U16 ShortLanes __attribute__((vector_size(sizeof(Lanes))));
typedef U8 ByteLanes __attribute__((vector_size(sizeof(Lanes))));

#define WORDS(value) ((Lanes){0} + (U64)(value))
#define BYTES(value) ((Lanes)((ByteLanes){0} + (U8)(value)))

enum { ALL_LANES = (1 << LANE_COUNT) - 1 }; /* `lane_bits` of a mask with every lane set */

static inline Lanes load_lanes(const void *in)
{
    Lanes lanes;
    memcpy(&lanes, in, sizeof lanes);
    return lanes;
}

static inline void store_lanes(Lanes lanes, void *out)
{
    memcpy(out, &lanes, sizeof lanes);
}

static inline Lanes is_equal(Lanes a, Lanes b)
{
    return (Lanes)(a == b);
}

/* Compares the lanes as signed numbers. */
static inline Lanes is_greater(Lanes a, Lanes b)
{
    return (Lanes)((SignedLanes)a > (SignedLanes)b);
}

static inline Lanes equal_bytes(Lanes a, Lanes b)
{
    return (Lanes)((ByteLanes)a == (ByteLanes)b);
}

#endif
