#include "batch/flags.h"

/* Flags are taken eight at a time, in one word. */
static U64 eight_flags(const BOOL *flags)
{
    U64 word;
    memcpy(&word, flags, sizeof word);
    return word;
}

size_t flags_count(const BOOL *flags, size_t count)
{
    size_t set = 0, row = 0;
    for (; row + 8 <= count; row += 8)
        set += eight_flags(flags + row) * 0x0101010101010101 >> 56; /* the top byte gets the sum of all */
    for (; row < count; row++)
        set += flags[row];
    return set;
}

/* Up to 64 flags as the bits of a word. */
static U64 flag_bits(const BOOL *flags, size_t count)
{
    U64 bits = 0;
    size_t at = 0;
    for (; at + 8 <= count; at += 8)
        bits |= eight_flags(flags + at) * 0x0102040810204080 >> 56 << at; /* the top byte gets a bit from each */
    for (; at < count; at++)
        bits |= (U64)flags[at] << at;
    return bits;
}

size_t flags_list(const BOOL *flags, size_t count, uint32_t *indexes)
{
    size_t listed = 0;
    for (size_t start = 0; start < count;) {
        size_t length = count - start < 64 ? count - start : 64;
        U64 bits = flag_bits(flags + start, length);
        if (!bits) {
            const BOOL *next = memchr(flags + start, 1, count - start);
            start = next ? (size_t)(next - flags) : count;
            continue;
        }
        for (; bits; bits &= bits - 1)
            indexes[listed++] = (uint32_t)start + (uint32_t)__builtin_ctzll(bits);
        start += length;
    }
    return listed;
}
