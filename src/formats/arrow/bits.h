/* formats/arrow/bits.h: flags of a byte each, to and from Arrow's bitmaps, eight at a time. Both buffers need 8 bytes
 * of slack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ONE_IN_EACH_BYTE UINT64_C(0x0101010101010101)

/* Sets each of `count` flags to 1 where its bit is `wanted`, and else to 0. */
static inline void flags_from_bits(const uint8_t *bits, size_t count, bool wanted, uint8_t *flags)
{
    for (size_t i = 0; i < count; i += 8) {
        uint8_t byte = wanted ? bits[i / 8] : ~bits[i / 8];
        uint64_t own_bits = byte * ONE_IN_EACH_BYTE & UINT64_C(0x8040201008040201);
        uint64_t word = (own_bits + 0x7F * ONE_IN_EACH_BYTE) >> 7 & ONE_IN_EACH_BYTE;
        memcpy(flags + i, &word, sizeof word);
    }
}

/* Packs `count` flags, each 0 or 1, and returns how many are set. `bits` may be `flags`. */
static inline size_t bits_from_flags(uint8_t *flags, size_t count, uint8_t *bits)
{
    size_t set = 0;
    memset(flags + count, 0, 8);
    for (size_t i = 0; i < count; i += 8) {
        uint64_t word;
        memcpy(&word, flags + i, sizeof word);
        set += word * ONE_IN_EACH_BYTE >> 56;
        bits[i / 8] = (uint8_t)(word * UINT64_C(0x0102040810204080) >> 56);
    }
    return set;
}
