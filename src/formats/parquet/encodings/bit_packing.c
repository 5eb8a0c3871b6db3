#include "formats/parquet/encodings/bit_packing.h"

#include "base/inline.h"

#include <string.h>

/* With a constant width, the shifts of a group are constants too. */
#define FOUR_WIDTHS(X, first) X(first) X(first + 1) X(first + 2) X(first + 3)
#define SIXTEEN_WIDTHS(X, first)                                                                                       \
    FOUR_WIDTHS(X, first) FOUR_WIDTHS(X, first + 4) FOUR_WIDTHS(X, first + 8) FOUR_WIDTHS(X, first + 12)
#define EACH_WIDTH(X) SIXTEEN_WIDTHS(X, 1) SIXTEEN_WIDTHS(X, 17)

ALWAYS_INLINE uint64_t value_at(const uint8_t *in, size_t bit, unsigned width)
{
    uint64_t word;
    memcpy(&word, in + bit / 8, sizeof word);
    word >>= bit % 8;
    if (bit % 8 + width > 64)
        word |= (uint64_t)in[bit / 8 + sizeof word] << (64 - bit % 8);
    return width < 64 ? word & ((UINT64_C(1) << width) - 1) : word;
}

ALWAYS_INLINE void unpack_groups(const uint8_t *restrict in, unsigned width, size_t groups, uint32_t *restrict out)
{
    for (; groups--; in += width, out += GROUP_VALUES)
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP_VALUES; i++)
            out[i] = (uint32_t)value_at(in, i * width, width);
}

void unpack_32(const uint8_t *in, unsigned width, size_t groups, uint32_t *out)
{
#define UNPACK(constant)                                                                                               \
    case constant:                                                                                                     \
        unpack_groups(in, constant, groups, out);                                                                      \
        break;
    switch (width) {
        EACH_WIDTH(UNPACK)
    default:
        memset(out, 0, groups * GROUP_VALUES * sizeof *out);
    }
}

void unpack_64(const uint8_t *in, unsigned width, size_t groups, uint64_t *out)
{
    for (size_t i = 0; i < groups * GROUP_VALUES; i++)
        out[i] = value_at(in, i * width, width);
}

typedef struct {
    uint8_t *out;
    uint64_t word; /* the bits that are not yet written */
    unsigned bits;
} BitWriter;

ALWAYS_INLINE void put_bits(BitWriter *writer, uint64_t value, unsigned width)
{
    writer->word |= value << writer->bits;
    writer->bits += width;
    if (writer->bits >= 64) {
        memcpy(writer->out, &writer->word, sizeof writer->word);
        writer->out += sizeof writer->word;
        writer->bits -= 64;
        writer->word = writer->bits ? value >> (width - writer->bits) : 0;
    }
}

ALWAYS_INLINE void pack_groups(const uint32_t *restrict in, unsigned width, size_t groups, uint8_t *restrict out)
{
    for (; groups--; in += GROUP_VALUES, out += width) {
        BitWriter writer = {.out = out};
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP_VALUES; i++)
            put_bits(&writer, in[i], width);
        memcpy(writer.out, &writer.word, sizeof writer.word);
    }
}

void pack_32(const uint32_t *in, unsigned width, size_t groups, uint8_t *out)
{
#define PACK(constant)                                                                                                 \
    case constant:                                                                                                     \
        pack_groups(in, constant, groups, out);                                                                        \
        break;
    switch (width) {
        EACH_WIDTH(PACK)
    default:
        break;
    }
}

void pack_64(const uint64_t *in, unsigned width, size_t groups, uint8_t *out)
{
    BitWriter writer = {.out = out};
    for (size_t i = 0; i < groups * GROUP_VALUES; i++)
        put_bits(&writer, in[i], width);
    memcpy(writer.out, &writer.word, sizeof writer.word);
}
