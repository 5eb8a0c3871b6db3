#include "formats/csv/grammar/marks.h"

#include "formats/csv/grammar/quote_masks.h"
#include "formats/text/bytes/compress.h"

/* A tile's masks, with a word for each block. They are made in several short loops, since the compiler can then take
 * several blocks in a vector. */
typedef struct {
    size_t blocks;
    U64 *line_ends;
    U64 delimiters[CSV_TILE_BLOCKS]; /* separators and line ends */
    U64 quotes[CSV_TILE_BLOCKS];
} Masks;

typedef struct {
    size_t line_ends;
    U64 quotes; /* not 0 once there has been one */
} Matches;

ALWAYS_INLINE void match_block(Masks *masks, size_t i, Dialect dialect, const uint8_t *text, U64 real, Matches *matches)
{
    Block block = block_load(text + i * BLOCK_BYTES);
    U64 ends = masks->line_ends[i] = block_matches(block, (uint8_t)dialect.newline) & real;
    masks->delimiters[i] = ends | (block_matches(block, (uint8_t)dialect.separator) & real);
    matches->quotes |= masks->quotes[i] = block_matches(block, (uint8_t)dialect.quote) & real;
    matches->line_ends += count_bits(ends);
}

/* It takes a copy of the dialect, which the compiler can keep in registers. */
static Matches match_blocks(Masks *masks, Dialect dialect, const uint8_t *text, size_t size)
{
    Matches matches = {0};
    size_t blocks = 0;
#pragma GCC unroll 2
    while (blocks < size / BLOCK_BYTES)
        match_block(masks, blocks++, dialect, text, ~(U64)0, &matches);
    if (size % BLOCK_BYTES)
        match_block(masks, blocks++, dialect, text, first_bits(size % BLOCK_BYTES), &matches);
    masks->blocks = blocks;
    return matches;
}

/* Bit n says whether the byte before byte n of block `i` is marked. The block is not the first. */
static inline U64 shifted_on(const U64 *words, size_t i)
{
    return words[i] << 1 | words[i - 1] >> 63;
}

/* Finds what is within quotes by counting them. False if one is within a bare cell, so that the count is wrong. */
static bool count_quotes(const Masks *masks, U64 *restrict inside)
{
    const U64 *quotes = masks->quotes, *delimiters = masks->delimiters;
    inside[0] = odd_bits_so_far(quotes[0]);
#pragma GCC unroll 4
    for (size_t i = 1; i < masks->blocks; i++)
        inside[i] = odd_bits_so_far(quotes[i]) ^ (U64)((I64)inside[i - 1] >> 63);
    U64 strays = quotes[0] & inside[0] & ~((quotes[0] | delimiters[0]) << 1 | 1);
    for (size_t i = 1; i < masks->blocks; i++)
        strays |= quotes[i] & inside[i] & ~(shifted_on(quotes, i) | shifted_on(delimiters, i));
    return !strays;
}

/* The slower way, which strikes off the quotes within bare cells. */
static void follow_quotes(Masks *masks, U64 *inside)
{
    Quoting quoting = quoting_at_line_start(false);
    for (size_t i = 0; i < masks->blocks; i++) {
        U64 closers;
        inside[i] = find_quoted(&quoting, masks->quotes[i], masks->delimiters[i], &closers);
        masks->quotes[i] &= inside[i] | closers;
    }
}

/* Marks the bytes that follow a closing quote, but for quotes and delimiters. Returns whether there are any. */
static bool find_after_quotes(const Masks *masks, const U64 *inside, U64 real, U64 *restrict after)
{
    const U64 *quotes = masks->quotes, *delimiters = masks->delimiters;
    size_t last = masks->blocks - 1;
    after[0] = (quotes[0] & ~inside[0]) << 1 & ~(quotes[0] | delimiters[0]);
    for (size_t i = 1; i <= last; i++)
        after[i] = shifted_on(quotes, i) & ~(shifted_on(inside, i) | quotes[i] | delimiters[i]);
    after[last] &= real;
    U64 any = 0;
    for (size_t i = 0; i <= last; i++)
        any |= after[i];
    return any;
}

/* Only a CR and a line end may come between a closing quote and the next cell. */
static bool closes_cells(const Masks *masks, const U64 *inside, const uint8_t *text, size_t size)
{
    U64 after[CSV_TILE_BLOCKS], real = size % BLOCK_BYTES ? first_bits(size % BLOCK_BYTES) : ~(U64)0;
    if (!find_after_quotes(masks, inside, real, after))
        return true;
    U64 wrong = 0, unended = 0, earlier = 0;
    for (size_t i = 0; i < masks->blocks; earlier = after[i++]) {
        wrong |= unended | (after[i] & ~block_matches(block_load(text + i * BLOCK_BYTES), '\r'));
        unended = (after[i] << 1 | earlier >> 63) & ~masks->line_ends[i];
    }
    return !(wrong | (unended & real));
}

/* Takes what is within quotes off the masks, and lists the line ends among it. Returns how many those are. */
static size_t drop_quoted(Masks *masks, const U64 *restrict inside, uint32_t start, uint32_t *restrict inner_lines)
{
    U64 *restrict line_ends = masks->line_ends, inner[CSV_TILE_BLOCKS];
    uint8_t has_inner[CSV_TILE_BLOCKS] = {0};
    size_t count = 0, blocks = masks->blocks;
    for (size_t i = 0; i < blocks; i++) {
        inner[i] = line_ends[i] & inside[i];
        has_inner[i] = inner[i] != 0;
        line_ends[i] &= ~inside[i];
        masks->delimiters[i] &= ~inside[i];
    }
    for (size_t first = 0; first < blocks; first += BLOCK_BYTES) {
        for (U64 chosen = block_matches(block_load(has_inner + first), 1); chosen; chosen &= chosen - 1) {
            size_t i = first + lowest_bit(chosen);
            for (U64 bits = inner[i]; bits; bits &= bits - 1)
                inner_lines[count++] = start + (uint32_t)(i * BLOCK_BYTES) + lowest_bit(bits);
        }
    }
    return count;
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
    Masks masks;
    masks.line_ends = found->row_ends;
    found->count = found->row_count = found->inner_line_count = 0;
    Matches matches = match_blocks(&masks, *dialect, text + start, end - start);
    found->has_quotes = matches.quotes && dialect->quote != MARK_NONE;
    if (found->has_quotes) {
        U64 inside[CSV_TILE_BLOCKS];
        if (!count_quotes(&masks, inside))
            follow_quotes(&masks, inside);
        if (!closes_cells(&masks, inside, text + start, end - start))
            return;
        found->inner_line_count = drop_quoted(&masks, inside, (uint32_t)start, found->inner_lines);
    }
    found->row_count = matches.line_ends - found->inner_line_count;
    if (!found->row_count)
        return;
    size_t last = masks.blocks - 1;
    while (last && !found->row_ends[last])
        last--;
    masks.delimiters[last] &= ~(U64)0 >> __builtin_clzll(found->row_ends[last]);
    found->count = list_marks(masks.delimiters, last + 1, (uint32_t)start, found->marks);
}

void IN_THIS_BUILD(csv_list_rows)(const CsvMarks *found, uint32_t *starts)
{
    size_t bytes = found->marks[found->count - 1] - found->marks[0];
    list_marks(found->row_ends, (bytes - 1) / BLOCK_BYTES + 1, found->marks[0], starts);
}
