/* kernels/text/digit_words.h: eight decimal digits at a time, as the bytes of one word.
 *
 * The first digit is the low byte, as text loads on a little-endian machine, and a byte holds 0 to 9, not '0' to '9':
 *
 *     "00012345"    0x0504030201000000
 */
#pragma once

#include "kernels/value/values.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "digit words need a little-endian machine"
#endif

#define EVERY_BYTE(byte) (0x0101010101010101ull * (byte))

enum { WORD_DIGITS = 8, WORD_LIMIT = 100000000 };

/* The leading zero bits of `word`, which must not be 0. */
PORTABLE int high_zero_bits(U64 word)
{
#ifdef __CUDACC__
    return __clzll((I64)word);
#else
    return __builtin_clzll(word);
#endif
}

/* The trailing zero bits of `word`, which must not be 0. */
PORTABLE int low_zero_bits(U64 word)
{
#ifdef __CUDACC__
    return __ffsll((I64)word) - 1;
#else
    return __builtin_ctzll(word);
#endif
}

PORTABLE U32 one_bits(U32 bits)
{
#ifdef __CUDACC__
    return __popc(bits);
#else
    return (U32)__builtin_popcount(bits);
#endif
}

/* Loads 1 to 8 characters and reads nothing past them. The word's remaining bytes are non-digits. */
PORTABLE U64 digits_load(const char *text, int length)
{
    const U8 *bytes = (const U8 *)text;
    if (length < 4) {
        int middle = length / 2, last = length - 1;
        return (U64)(bytes[0] | bytes[middle] << 8 * middle | bytes[last] << 8 * last) ^ EVERY_BYTE('0');
    }
    U32 first, last; /* they may overlap */
    memcpy(&first, bytes, sizeof first);
    memcpy(&last, bytes + length - 4, sizeof last);
    return (first | (U64)last << 8 * (length - 4)) ^ EVERY_BYTE('0');
}

/* Always writes 8 characters. */
PORTABLE void digits_store(char *out, U64 digits)
{
    U64 text = digits ^ EVERY_BYTE('0');
    memcpy(out, &text, sizeof text);
}

/* The top bit of each byte that is not a digit. A byte beyond ASCII may mark the one after it too. */
PORTABLE U64 non_digit_bits(U64 digits)
{
    return (digits | (digits + EVERY_BYTE(0x80 - 10))) & EVERY_BYTE(0x80);
}

/* The value of eight digits. Each multiplication merges neighbours: digits into pairs, pairs into fours, and fours into
 * the whole. */
PORTABLE U64 digits_to_integer(U64 digits)
{
    U64 pairs = digits * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
    U64 fours = pairs * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
    return fours * (10000ull << 32 | 1) >> 32;
}

/* The eight digits of a value below WORD_LIMIT. A multiplication and a shift divide every part of the word at once. */
PORTABLE U64 digits_from_integer(U32 value)
{
    U64 fours = value / 10000 | (U64)(value % 10000) << 32;
    U64 hundreds = fours * 5243 >> 19 & 0x0000007F0000007F;
    U64 pairs = hundreds | (fours - 100 * hundreds) << 16;
    U64 tens = pairs * 103 >> 10 & 0x000F000F000F000F;
    return tens | (pairs - 10 * tens) << 8;
}
