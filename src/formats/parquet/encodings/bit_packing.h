/* formats/parquet/encodings/bit_packing.h: integers of `width` bits side by side, lowest bits first.
 *
 * They come in groups of 8, which take `width` bytes. Up to 16 bytes after the last group may be read or written.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { GROUP_VALUES = 8 };

/* The bits that `value` needs; none for 0. */
static inline unsigned bit_width(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* For a `width` of up to 32. Values to be packed must fit it. */
void unpack_32(const uint8_t *in, unsigned width, size_t groups, uint32_t *out);
void pack_32(const uint32_t *in, unsigned width, size_t groups, uint8_t *out);

/* The same, for a `width` of up to 64. */
void unpack_64(const uint8_t *in, unsigned width, size_t groups, uint64_t *out);
void pack_64(const uint64_t *in, unsigned width, size_t groups, uint8_t *out);
