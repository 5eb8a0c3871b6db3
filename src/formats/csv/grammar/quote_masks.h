/* formats/csv/grammar/quote_masks.h: which bytes of a block of 64 are within quotes. A mask has a bit for each byte. */
#pragma once

#include "base/inline.h"
#include "formats/csv/grammar/syntax.h"
#include "formats/text/bytes/byte_vectors.h"

/* What one block hands the next. Each U64 but `inside` is 0 or 1, and speaks of the next block's first byte. */
typedef struct {
    U64 inside;     /* all ones within quotes */
    U64 may_open;   /* it starts a cell, or follows a closing quote */
    U64 in_cell;    /* something other than blanks lies between the last separator or line end and it */
    U64 is_escaped; /* it follows an escape */
} Quoting;

static inline Quoting quoting_at_line_start(bool is_inside)
{
    return (Quoting){.inside = -(U64)is_inside, .may_open = 1};
}

/* The bytes from each opening quote up to the one that closes it. A doubled quote closes and opens again.
 *
 *     text      3" nail,"a ""b""",x
 *     result    0000000011101101000
 *
 * Counting quotes gives that, once the quotes within bare cells are struck off, which must be done from left to right.
 * A quote opens a cell only after one of the `delimiters`. `*closers` gets the closing quotes.
 */
ALWAYS_INLINE U64 find_quoted(Quoting *state, U64 quotes, U64 delimiters, U64 *closers)
{
    for (;;) {
        U64 inside = odd_bits_so_far(quotes) ^ state->inside;
        *closers = quotes & ~inside;
        U64 strays = quotes & inside & ~((delimiters | *closers) << 1 | state->may_open);
        if (__builtin_expect(!strays, 1)) {
            state->inside = (U64)((I64)inside >> 63);
            state->may_open = (delimiters | *closers) >> 63;
            return inside;
        }
        quotes ^= strays & -strays;
    }
}

/* The bytes that follow an odd number of escapes. Adding a run's first bit to the run clears it. So the sum tells the
 * runs that start on an odd bit from the others, and within each run every second bit is taken. */
static inline U64 find_escaped(Quoting *state, U64 escapes)
{
    const U64 even = 0x5555555555555555;
    escapes &= ~state->is_escaped;
    U64 following = escapes << 1 | state->is_escaped, even_runs;
    state->is_escaped = __builtin_add_overflow(escapes, escapes & ~following & ~even, &even_runs);
    return (even ^ even_runs << 1) & following;
}

/* A block's masks in any dialect. Those that the dialect has no use for are 0. */
typedef struct {
    U64 line_ends;
    U64 delimiters; /* line ends, and separators of one byte */
    U64 blanks;
    U64 leading; /* the blanks that follow a delimiter */
    U64 escapes;
    U64 inside;
} BlockMasks;

static inline bool drops_blanks(Dialect dialect)
{
    return dialect.trims || dialect.separator == MARK_BLANKS;
}

/* `real` leaves out the bytes past the text's end. Unless the text is `quoted`, no quote is looked for. */
ALWAYS_INLINE BlockMasks mask_any_dialect(Quoting *state, Dialect dialect, Block block, U64 real, bool quoted)
{
    bool splits_at_blanks = dialect.separator == MARK_BLANKS;
    BlockMasks masks = {.line_ends = block_matches(block, (uint8_t)dialect.newline) & real};
    masks.delimiters = masks.line_ends | (splits_at_blanks ? 0 : block_matches(block, (uint8_t)dialect.separator));
    if (drops_blanks(dialect)) {
        masks.blanks = (block_matches(block, ' ') | block_matches(block, '\t')) & ~masks.delimiters;
        masks.leading = masks.blanks & ~(masks.blanks + (masks.delimiters << 1 | !state->in_cell));
        state->in_cell = ~(masks.delimiters | masks.leading) >> 63;
    }
    if (!quoted)
        return masks;
    U64 quotes = block_matches(block, (uint8_t)dialect.quote) & real, closers;
    if (dialect.escape != MARK_NONE) {
        masks.escapes = block_matches(block, (uint8_t)dialect.escape);
        quotes &= ~find_escaped(state, masks.escapes);
    }
    masks.inside =
        find_quoted(state, quotes, masks.delimiters | (splits_at_blanks ? masks.blanks : masks.leading), &closers);
    return masks;
}

static inline bool has_quotes(const Dialect *dialect, const uint8_t *text, size_t size)
{
    return dialect->quote != MARK_NONE && memchr(text, dialect->quote, size);
}
