/* formats/parquet/encodings/plain.h: single values between their stored form and an Array's. */
#pragma once

#include "base/inline.h"
#include "kernels/value/values.h"

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

/* Copies a string of any length. Both ends must have slack. */
static inline void copy_text(uint8_t *to, const uint8_t *from, size_t length)
{
    enum { SHORT_TEXT = 32 };
    if (length <= SHORT_TEXT)
        memcpy(to, from, SHORT_TEXT);
    else
        memcpy(to, from, length);
}

/* A signed integer of 1 to 16 bytes. 16 are read in any case. */
static inline __int128 load_integer(STRING value, bool is_big_endian)
{
    uint64_t words[2];
    memcpy(words, value.bytes, sizeof words);
    unsigned spare = 8 * (unsigned)(sizeof words - value.length);
    unsigned __int128 high_first = is_big_endian ? (unsigned __int128)be64toh(words[0]) << 64 | be64toh(words[1])
                                                 : ((unsigned __int128)words[1] << 64 | words[0]) << spare;
    return (__int128)high_first >> spare;
}

/* Gives a signed integer another size, with its lowest byte first. False if it does not fit. `value` must have slack.
 */
ALWAYS_INLINE bool resize_integer(STRING value, bool is_big_endian, size_t size, uint8_t *out)
{
    if (!value.length)
        return false;
    if (value.length <= sizeof(__int128) && (size == sizeof(int64_t) || size == sizeof(__int128))) {
        __int128 integer = load_integer(value, is_big_endian);
        if (size == sizeof integer)
            memcpy(out, &integer, sizeof integer);
        else
            memcpy(out, &integer, sizeof(int64_t));
        return size == sizeof integer || integer == (int64_t)integer;
    }
    const uint8_t *lowest = is_big_endian ? value.bytes + value.length - 1 : value.bytes;
    ptrdiff_t step = is_big_endian ? -1 : 1, length = (ptrdiff_t)value.length, kept = MIN(length, (ptrdiff_t)size);
    for (ptrdiff_t i = 0; i < kept; i++)
        out[i] = lowest[i * step];
    uint8_t sign = out[kept - 1] & 0x80 ? 0xFF : 0;
    memset(out + kept, sign, size - (size_t)kept);
    for (ptrdiff_t i = kept; i < length; i++)
        if (lowest[i * step] != sign)
            return false;
    return true;
}
