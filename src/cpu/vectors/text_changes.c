#include "cpu/vectors/text_changes.h"

#include "base/inline.h"
#include "base/simd/lanes.h"

#include <sys/param.h>

#if HAS_LANES

enum { PIECE_ROWS = 128, MOST_WORDS = 2 };

/* Packs each of `count` texts, at least LANE_COUNT, into `words` words, with its length in the byte that is left over.
 * False if some text is too long for that.
 *
 *     "abc" in one word, lowest byte first     3 0 0 0 0 a b c
 */
ALWAYS_INLINE bool pack_texts(Column spans, const uint8_t *text, size_t count, size_t words,
                              U64 packed[MOST_WORDS][PIECE_ROWS + 1])
{
    U32 steps[LANE_COUNT];
    for (size_t i = 0; i < LANE_COUNT; i++)
        steps[i] = (U32)(i * spans.stride);
    Lanes any_length = WORDS(0);
    for (size_t next = 0; next < count; next += LANE_COUNT) {
        size_t row = MIN(next, count - LANE_COUNT);
        const uint8_t *first = column_at(&spans, row);
        U32 offsets[LANE_COUNT];
#pragma GCC unroll 4
        for (size_t i = 0; i < LANE_COUNT; i++)
            memcpy(&offsets[i], first + steps[i], sizeof *offsets);
        Lanes lengths = load_words(first, steps) >> 32, bits = lengths << 3;
        any_length |= lengths;
        if (words == 2)
            store_lanes(shift_up(load_words(text, offsets), 64 - small_min(bits, WORDS(64))), packed[1] + row);
        store_lanes(shift_up(load_words(text + 8 * (words - 1), offsets), 64 * words - bits) | lengths,
                    packed[0] + row);
    }
    return all_zero(any_length & -(8 * words));
}

ALWAYS_INLINE bool compare_piece(Column spans, const uint8_t *text, size_t rows, size_t words, bool if_equal,
                                 BOOL *restrict flags)
{
    U64 packed[MOST_WORDS][PIECE_ROWS + 1];
    if (!pack_texts(spans, text, rows + 1, words, packed))
        return false;
    for (size_t row = 0; row < rows; row++)
        flags[row] = if_equal ==
                     !((packed[0][row] ^ packed[0][row + 1]) | (packed[words - 1][row] ^ packed[words - 1][row + 1]));
    return true;
}

bool compare_neighbouring_texts(Column spans, const uint8_t *text, size_t rows, bool if_equal, BOOL *flags)
{
    Span first;
    memcpy(&first, spans.base, sizeof first);
    if (rows < LANE_COUNT || first.length >= MOST_WORDS * sizeof(U64))
        return false;
    bool are_short = first.length < sizeof(U64);
    for (size_t next = 0; next < rows; next += PIECE_ROWS) {
        size_t start = MIN(next, rows - LANE_COUNT), count = MIN(rows - start, PIECE_ROWS);
        Column piece = {.base = column_at(&spans, start), .stride = spans.stride};
        are_short = are_short && compare_piece(piece, text, count, 1, if_equal, flags + start);
        if (!are_short && !compare_piece(piece, text, count, 2, if_equal, flags + start))
            return false;
    }
    return true;
}

#else

bool compare_neighbouring_texts(Column spans, const uint8_t *text, size_t rows, bool if_equal, BOOL *flags)
{
    (void)spans, (void)text, (void)rows, (void)if_equal, (void)flags;
    return false;
}

#endif
