#include "format/csv_tokens.h"

#include "format/byte_vectors.h"

#include <sys/param.h>

/* What one block hands the next. */
typedef struct {
    U64 inside;   /* all ones within quotes */
    U64 may_open; /* 1 at the start of a cell, and after a closing quote */
    U64 closers;  /* the block's closing quotes */
} Quoting;

/* The bytes from each opening quote up to the one that closes it. A doubled quote closes and opens again.
 *
 *     text      3" nail,"a ""b""",x
 *     result    0000000011101101000
 *
 * Counting quotes gives that, once those within bare cells are struck off. Each is found only after the one before. */
static inline U64 find_quoted(Quoting *state, U64 quotes, U64 delimiters)
{
    for (;;) {
        U64 inside = odd_bits_so_far(quotes) ^ state->inside, closers = quotes & ~inside;
        U64 strays = quotes & inside & ~((delimiters | closers) << 1 | state->may_open);
        if (!strays) {
            *state = (Quoting){(U64)((I64)inside >> 63), (delimiters | closers) >> 63, closers};
            return inside;
        }
        quotes ^= strays & -strays;
    }
}

static inline U64 bytes_before(size_t at, size_t end)
{
    return end - at < BLOCK_BYTES ? ((U64)1 << (end - at)) - 1 : ~(U64)0;
}

CsvSurvey csv_survey(const CsvDialect *dialect, const uint8_t *text, size_t size, bool starts_in_quotes)
{
    const CsvDialect marks = *dialect;
    Quoting state = {-(U64)starts_in_quotes, 1, 0};
    size_t lines = 0, last_at = 0, after_quotes = 0;
    U64 last_ends = 0;
    for (size_t at = 0; at < size; at += BLOCK_BYTES) {
        Block block = block_load(text + at);
        U64 real = bytes_before(at, size), quotes = block_matches(block, marks.quote) & real;
        U64 ends = block_matches(block, marks.newline) & real, inside = state.inside;
        lines += (size_t)__builtin_popcountll(ends);
        if (quotes) {
            if (at != after_quotes)
                state.may_open = text[at - 1] == marks.separator || text[at - 1] == marks.newline;
            inside = find_quoted(&state, quotes, ends | block_matches(block, marks.separator));
            after_quotes = at + BLOCK_BYTES;
        }
        last_at = ends & ~inside ? at : last_at;
        last_ends = ends & ~inside ? ends & ~inside : last_ends;
    }
    return (CsvSurvey){last_ends ? last_at + BLOCK_BYTES - (size_t)__builtin_clzll(last_ends) : 0, lines, state.inside};
}

/* Writes `room` places, a multiple of 4, of which those past the last bit mean nothing. A loop whose length followed
 * the bits would be mispredicted in most blocks. */
static inline void list_bits(U64 bits, uint32_t base, uint32_t *places, size_t room)
{
    for (const uint32_t *end = places + room; places < end; places += 4) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            places[i] = base + lowest_bit(bits);
            bits &= bits - 1;
        }
    }
}

/* Sets `rows`, and returns how many marks it found; 0 if text follows a closing quote. */
static size_t find_marks(const CsvDialect marks, const uint8_t *text, size_t at, size_t end, CsvTile *tile)
{
    Quoting state = {0, 1, 0};
    size_t count = 1, room = 4, rows = 0;
    U64 wrong = 0, returns = 0;
    tile->marks[0] = (uint32_t)at - 1;
    tile->inner_line_count = 0;
    for (; at < end; at += BLOCK_BYTES) {
        Block block = block_load(text + at);
        U64 real = bytes_before(at, end), quotes = block_matches(block, marks.quote);
        U64 ends = block_matches(block, marks.newline) & real;
        U64 delimiters = ends | (block_matches(block, marks.separator) & real);
        if (quotes | state.inside | (state.closers | returns) >> 63) {
            U64 was_closed = state.closers >> 63, inside = find_quoted(&state, quotes, delimiters);
            U64 strangers = (state.closers << 1 | was_closed) & ~(quotes | delimiters), had_return = returns >> 63;
            returns = strangers & block_matches(block, '\r');
            wrong |= ((strangers ^ returns) | ((returns << 1 | had_return) & ~ends)) & real;
            for (U64 inner = ends & inside; inner; inner &= inner - 1)
                tile->inner_lines[tile->inner_line_count++] = (uint32_t)at + lowest_bit(inner);
            ends &= ~inside;
            delimiters &= ~inside;
        } else {
            state.may_open = delimiters >> 63;
        }
        size_t found = (size_t)__builtin_popcountll(delimiters);
        room = MAX(room, (found + 3) & ~(size_t)3);
        list_bits(delimiters, (uint32_t)at, tile->marks + count, room);
        count += found;
        rows += (size_t)__builtin_popcountll(ends);
    }
    tile->rows = rows;
    return wrong ? 0 : count;
}

bool csv_split_tile(const CsvDialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile)
{
    const CsvDialect marks = *dialect;
    size_t count = find_marks(marks, text, at, MIN(end, at + CSV_TILE_BYTES), tile);
    size_t rows = tile->rows, columns = tile->columns;
    if (!rows || rows * columns >= count)
        return false;
    /* There are as many line ends as rows. So if each row has one in its place, none has another. */
    const uint32_t *before = tile->marks;
    for (size_t row = 0; row < rows; row++, before += columns) {
        uint32_t start = before[0] + 1, stop = before[columns];
        if (text[stop] != marks.newline || stop - start < columns || text[start] == marks.comment)
            return false;
        if (text[stop - 1] == '\r' && (--stop - start < columns || text[stop - 1] == '\r'))
            return false;
        tile->ends[row] = stop;
    }
    return true;
}
