#include "formats/csv/grammar/quote_masks.h"
#include "formats/csv/grammar/tokens.h"

typedef struct {
    Quoting quoting;
    size_t lines, last_at;
    U64 last_ends; /* the row ends in the latest block that had any, which is at `last_at` */
} RowEndSearch;

ALWAYS_INLINE void search_block(RowEndSearch *state, Dialect dialect, const uint8_t *text, size_t at, U64 real)
{
    BlockMasks masks = mask_any_dialect(&state->quoting, dialect, block_load(text + at), real, true);
    U64 ends = masks.line_ends & ~masks.inside;
    state->lines += count_bits(masks.line_ends);
    state->last_at = ends ? at : state->last_at;
    state->last_ends = ends ? ends : state->last_ends;
}

/* It takes a copy of the dialect, which the compiler can keep in registers. */
ALWAYS_INLINE CsvRowEnds search_blocks(Dialect dialect, const uint8_t *text, size_t size, bool starts_in_quotes)
{
    RowEndSearch state = {.quoting = quoting_at_line_start(starts_in_quotes)};
    size_t at = 0;
    for (; at + BLOCK_BYTES <= size; at += BLOCK_BYTES)
        search_block(&state, dialect, text, at, ~(U64)0);
    if (at < size)
        search_block(&state, dialect, text, at, first_bits(size - at));
    return (CsvRowEnds){state.last_ends ? state.last_at + BLOCK_BYTES - (size_t)__builtin_clzll(state.last_ends) : 0,
                        state.lines, state.quoting.inside};
}

static size_t count_lines(const uint8_t *text, size_t size, uint8_t newline)
{
    size_t lines = 0, at = 0;
#pragma GCC unroll 2
    for (; at + BLOCK_BYTES <= size; at += BLOCK_BYTES)
        lines += count_bits(block_matches(block_load(text + at), newline));
    return lines + (at < size ? count_bits(block_matches(block_load(text + at), newline) & first_bits(size - at)) : 0);
}

CsvRowEnds IN_THIS_BUILD(csv_find_row_ends)(const Dialect *dialect, const uint8_t *text, size_t size,
                                            bool starts_in_quotes)
{
    if (!size || !has_quotes(dialect, text, size)) {
        const uint8_t *last = size && !starts_in_quotes ? memrchr(text, dialect->newline, size) : NULL;
        return (CsvRowEnds){last ? (size_t)(last - text) + 1 : 0, count_lines(text, size, (uint8_t)dialect->newline),
                            starts_in_quotes};
    }
    Dialect copy = *dialect;
    /* The same call twice: in the first, the compiler leaves out what a plain dialect does not need. */
    return dialect_is_plain(&copy) ? search_blocks(copy, text, size, starts_in_quotes)
                                   : search_blocks(*dialect, text, size, starts_in_quotes);
}
