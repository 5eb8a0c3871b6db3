/* formats/text/bytes/count_bytes.h: counts one byte, such as the line end, in text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How often `byte` is in `text`. Compile the caller with -O3, which vectorises this. */
static inline size_t count_bytes(const uint8_t *text, size_t size, uint8_t byte)
{
    enum { PIECE = 240 };
    size_t count = 0;
    for (size_t start = 0; start < size; start += PIECE) {
        uint8_t found = 0; /* a byte-wide counter vectorises best */
        for (size_t i = start; i < (size - start < PIECE ? size : start + PIECE); i++)
            found += text[i] == byte;
        count += found;
    }
    return count;
}
