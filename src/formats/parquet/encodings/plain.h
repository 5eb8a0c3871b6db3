/* formats/parquet/encodings/plain.h: single values between their stored form and an Array's. */
#pragma once

#include "kernels/value/values.h"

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

/* Gives a signed integer another size, with its lowest byte first. False if it does not fit. */
static inline bool resize_integer(STRING value, bool is_big_endian, size_t size, uint8_t *out)
{
    if (!value.length)
        return false;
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
