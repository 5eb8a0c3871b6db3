#include "formats/csv/grammar/marks.h"

#include "formats/csv/grammar/quote_masks.h"
#include "formats/text/bytes/compress.h"

typedef struct {
    Quoting quoting;
    size_t rows, inner_lines;
    U64 quotes;           /* not 0 once there has been one */
    U64 closers, returns; /* the last block's closing quotes, and the CRs that follow those */
    U64 wrong;            /* not 0 once other text has followed a closing quote */
    bool has_returns;
} Masks;

/* Only a CR and a line end may come between a closing quote and the next cell. */
ALWAYS_INLINE void check_closers(Masks *masks, Block block, U64 closers, U64 allowed, U64 ends, U64 real)
{
    U64 after_closer = (closers << 1 | masks->closers >> 63) & ~allowed;
    masks->closers = closers;
    if (after_closer | masks->has_returns) { /* it stays set, so that this is not mispredicted */
        U64 had_return = masks->returns >> 63;
        masks->has_returns = true;
        masks->returns = after_closer & block_matches(block, '\r');
        masks->wrong |= ((after_closer ^ masks->returns) | ((masks->returns << 1 | had_return) & ~ends)) & real;
    }
}

/* Returns the separators and line ends that are not within quotes. */
ALWAYS_INLINE U64 mask_block(Masks *masks, Dialect dialect, const uint8_t *text, size_t at, U64 real, bool quoted,
                             U64 *row_ends, uint32_t *inner_lines)
{
    Block block = block_load(text + at);
    U64 ends = block_matches(block, (uint8_t)dialect.newline) & real;
    U64 delimiters = ends | (block_matches(block, (uint8_t)dialect.separator) & real);
    U64 quotes = block_matches(block, (uint8_t)dialect.quote) & real;
    masks->quotes |= quotes;
    if (quoted) {
        U64 closers, inside = find_quoted(&masks->quoting, quotes, delimiters, &closers);
        check_closers(masks, block, closers, quotes | delimiters, ends, real);
        for (U64 inner = ends & inside; __builtin_expect(inner != 0, 0); inner &= inner - 1)
            inner_lines[masks->inner_lines++] = (uint32_t)at + lowest_bit(inner);
        ends &= ~inside;
        delimiters &= ~inside;
    }
    *row_ends = ends;
    masks->rows += count_bits(ends);
    return delimiters;
}

/* The loop is compiled with and without quotes, since a test in each block would be mispredicted. It takes a copy of
 * the dialect, which the compiler can keep in registers. */
ALWAYS_INLINE Masks mask_blocks(Dialect dialect, const uint8_t *text, size_t at, size_t end, bool quoted,
                                U64 *delimiters, CsvMarks *found)
{
    Masks masks = {.quoting = quoting_at_line_start(false)};
    size_t block = 0;
    for (; at + BLOCK_BYTES <= end; at += BLOCK_BYTES, block++)
        delimiters[block] =
            mask_block(&masks, dialect, text, at, ~(U64)0, quoted, &found->row_ends[block], found->inner_lines);
    if (at < end)
        delimiters[block] = mask_block(&masks, dialect, text, at, first_bits(end - at), quoted, &found->row_ends[block],
                                       found->inner_lines);
    return masks;
}

ALWAYS_INLINE size_t list_blocks(const U64 *blocks, size_t count, uint32_t base, uint32_t *offsets, size_t usual)
{
    uint32_t *next = offsets;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++, base += BLOCK_BYTES)
        next = list_bits(blocks[i], base, next, usual);
    return (size_t)(next - offsets);
}

/* Lists `start`, and one past the offset of each set bit. Returns how many that makes. */
static size_t list_marks(const U64 *blocks, size_t count, uint32_t start, uint32_t *marks)
{
    enum { SAMPLES = 8 };
    size_t sampled = 0;
    for (size_t i = 0; count && i < SAMPLES; i++)
        sampled += count_bits(blocks[i * count / SAMPLES]);
    size_t usual = sampled / SAMPLES;
    *marks++ = start++;
    return 1 + (usual < 3    ? list_blocks(blocks, count, start, marks, 4)
                : usual < 7  ? list_blocks(blocks, count, start, marks, 8)
                : usual < 12 ? list_blocks(blocks, count, start, marks, 12)
                : usual < 15 ? list_blocks(blocks, count, start, marks, 16)
                             : list_blocks(blocks, count, start, marks, 24));
}

void IN_THIS_BUILD(csv_find_marks)(const Dialect *dialect, const uint8_t *text, size_t start, size_t end,
                                   CsvMarks *found)
{
    U64 delimiters[CSV_TILE_BLOCKS];
    Masks masks = {0};
    if (!found->has_quotes)
        masks = mask_blocks(*dialect, text, start, end, false, delimiters, found);
    if (found->has_quotes || (masks.quotes && dialect->quote != MARK_NONE))
        masks = mask_blocks(*dialect, text, start, end, true, delimiters, found);
    found->has_quotes = masks.quotes && dialect->quote != MARK_NONE;
    found->row_count = masks.rows;
    found->inner_line_count = masks.inner_lines;
    found->count = 0;
    if (masks.wrong || !masks.rows)
        return;
    size_t last = (end - start - 1) / BLOCK_BYTES;
    while (!found->row_ends[last])
        last--;
    delimiters[last] &= ~(U64)0 >> __builtin_clzll(found->row_ends[last]);
    found->count = list_marks(delimiters, last + 1, (uint32_t)start, found->marks);
}

void IN_THIS_BUILD(csv_list_rows)(const CsvMarks *found, uint32_t *starts)
{
    size_t bytes = found->marks[found->count - 1] - found->marks[0];
    list_marks(found->row_ends, (bytes - 1) / BLOCK_BYTES + 1, found->marks[0], starts);
}
