/* formats/text/bytes/compress.h: takes what a mask picks from a block of 64 bytes: offsets, or the bytes themselves. */
#pragma once

#include "base/inline.h"
#include "formats/text/bytes/byte_vectors.h"

/* list_bits(bits, base, offsets, usual)
 *     Lists `base` plus the index of each set bit, and returns the list's end. It writes at least `usual` offsets, a
 *     constant multiple of 4, and up to 32 too many. A loop that followed the bits would mostly be mispredicted.
 *
 * copy_kept_bytes(text, kept, first, second, out)
 *     Copies the `kept` bytes of a block, with two replacements, and returns the copy's end. It may write 64 bytes.
 */

typedef struct {
    U64 where;
    uint8_t byte;
} Replacement;

#ifdef VBMI2_BUILD

ALWAYS_INLINE uint32_t *list_bits(U64 bits, uint32_t base, uint32_t *offsets, size_t usual)
{
    const __m512i counting =
        _mm512_setr_epi64(0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918,
                          0x2726252423222120, 0x2F2E2D2C2B2A2928, 0x3736353433323130, 0x3F3E3D3C3B3A3938);
    __m512i indexes = _mm512_mask_compress_epi8(counting, bits, counting), bases = _mm512_set1_epi32((int)base);
    size_t count = count_bits(bits);
    if (usual <= 8 && __builtin_expect(count <= 8, 1)) {
        _mm256_storeu_si256((__m256i *)offsets, _mm256_add_epi32(_mm256_cvtepu8_epi32(_mm512_castsi512_si128(indexes)),
                                                                 _mm512_castsi512_si256(bases)));
        return offsets + count;
    }
    for (size_t i = 0; i < usual || __builtin_expect(i < count, 0); i += 16) {
        _mm512_storeu_si512(offsets + i,
                            _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(indexes)), bases));
        indexes = _mm512_alignr_epi32(indexes, indexes, 4);
    }
    return offsets + count;
}

static inline uint8_t *copy_kept_bytes(const uint8_t *text, U64 kept, Replacement first, Replacement second,
                                       uint8_t *out)
{
    Block block = _mm512_mask_set1_epi8(block_load(text), first.where, (char)first.byte);
    block = _mm512_mask_set1_epi8(block, second.where, (char)second.byte);
    _mm512_storeu_si512(out, _mm512_mask_compress_epi8(block, kept, block));
    return out + count_bits(kept);
}

#else

static inline void list_four(U64 *bits, uint32_t base, uint32_t *offsets)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        offsets[i] = base + lowest_bit(*bits);
        *bits &= *bits - 1;
    }
}

ALWAYS_INLINE uint32_t *list_bits(U64 bits, uint32_t base, uint32_t *offsets, size_t usual)
{
    size_t count = count_bits(bits);
#pragma GCC unroll 6
    for (size_t i = 0; i < usual; i += 4)
        list_four(&bits, base, offsets + i);
    for (size_t i = usual; bits; i += 4)
        list_four(&bits, base, offsets + i);
    return offsets + count;
}

/* For each mask of 8 bits, the indexes of its set bits, a byte each. */
extern const U64 SET_BIT_INDEXES[256];

/* Copies those of 8 bytes that are `kept`, and returns the copy's end. It writes 8 bytes. */
static inline uint8_t *copy_kept_of_eight(const uint8_t *text, uint8_t kept, uint8_t *out)
{
    const uint8_t *indexes = (const uint8_t *)&SET_BIT_INDEXES[kept];
#if defined(__AVX2__)
    _mm_storeu_si64(out, _mm_shuffle_epi8(_mm_loadu_si64(text), _mm_loadu_si64(indexes)));
#elif defined(__aarch64__)
    vst1_u8(out, vtbl1_u8(vld1_u8(text), vld1_u8(indexes)));
#else
    for (size_t i = 0; i < sizeof(U64); i++)
        out[i] = text[indexes[i]];
#endif
    return out + count_bits(kept);
}

/* Makes the replacement in a copy of the block, and returns the copy. */
static inline const uint8_t *replace_bytes(const uint8_t *block, Replacement replacement, uint8_t *copy)
{
    typedef U64 Words __attribute__((vector_size(16)));
    typedef U8 Bytes __attribute__((vector_size(16)));
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(Bytes), replacement.where >>= sizeof(Bytes)) {
        Words repeated = {(U8)replacement.where * 0x0101010101010101u,
                          (U8)(replacement.where >> 8) * 0x0101010101010101u};
        Bytes bytes, stays = (Bytes)((Bytes)(repeated & 0x8040201008040201) == 0);
        memcpy(&bytes, block + at, sizeof bytes);
        bytes = (bytes & stays) | (replacement.byte & ~stays);
        memcpy(copy + at, &bytes, sizeof bytes);
    }
    return copy;
}

static inline uint8_t *copy_kept_bytes(const uint8_t *text, U64 kept, Replacement first, Replacement second,
                                       uint8_t *out)
{
    uint8_t copy[BLOCK_BYTES];
    text = first.where ? replace_bytes(text, first, copy) : text;
    text = second.where ? replace_bytes(text, second, copy) : text;
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(U64))
        out = copy_kept_of_eight(text + at, (uint8_t)(kept >> at), out);
    return out;
}

#endif
