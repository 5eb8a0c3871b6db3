#include "formats/csv/grammar/tokens.h"

#include "base/inline.h"
#include "formats/text/bytes/byte_vectors.h"

#include <sys/param.h>

/* Bounds the look ahead that each odd row of a tile causes, which would else be quadratic. */
enum { STRETCH_ROWS = 256 };

/* In rows longer than this, it is quicker to look for a CR at each row's end than in every byte. */
enum { WIDE_ROW_BYTES = 64 };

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
 * Counting quotes gives that, once the quotes within bare cells are struck off, which must be done from left to right.
 */
static inline U64 find_quoted(Quoting *state, U64 quotes, U64 delimiters)
{
    for (;;) {
        U64 inside = odd_bits_so_far(quotes) ^ state->inside, closers = quotes & ~inside;
        U64 strays = quotes & inside & ~((delimiters | closers) << 1 | state->may_open);
        if (__builtin_expect(!strays, 1)) {
            *state = (Quoting){(U64)((I64)inside >> 63), (delimiters | closers) >> 63, closers};
            return inside;
        }
        quotes ^= strays & -strays;
    }
}

/* Each loop is compiled with and without quotes. A test in each block would be mispredicted. The loops take a copy of
 * the dialect, which the compiler can keep in registers. */
static bool has_quotes(const Dialect *dialect, const uint8_t *text, size_t size)
{
    return dialect->quote != MARK_NONE && memchr(text, dialect->quote, size);
}

static inline U64 first_bits(size_t count)
{
    return ((U64)1 << count) - 1;
}

typedef struct {
    Quoting quoting;
    size_t lines, last_at;
    U64 last_ends; /* the row ends in the latest block that had any, which is at `last_at` */
} RowEndSearch;

ALWAYS_INLINE void search_block(RowEndSearch *state, Dialect dialect, const uint8_t *text, size_t at, U64 real,
                                bool quoted)
{
    Block block = block_load(text + at);
    U64 ends = block_matches(block, dialect.newline) & real;
    state->lines += (size_t)__builtin_popcountll(ends);
    if (!quoted)
        return;
    ends &= ~find_quoted(&state->quoting, block_matches(block, dialect.quote) & real,
                         ends | block_matches(block, dialect.separator));
    state->last_at = ends ? at : state->last_at;
    state->last_ends = ends ? ends : state->last_ends;
}

ALWAYS_INLINE RowEndSearch search_blocks(Dialect dialect, const uint8_t *text, size_t size, bool starts_in_quotes,
                                         bool quoted)
{
    RowEndSearch state = {.quoting = {-(U64)starts_in_quotes, 1, 0}};
    size_t at = 0;
    for (; at + BLOCK_BYTES <= size; at += BLOCK_BYTES)
        search_block(&state, dialect, text, at, ~(U64)0, quoted);
    if (at < size)
        search_block(&state, dialect, text, at, first_bits(size - at), quoted);
    return state;
}

CsvRowEnds csv_find_row_ends(const Dialect *dialect, const uint8_t *text, size_t size, bool starts_in_quotes)
{
    if (!size || !has_quotes(dialect, text, size)) {
        const uint8_t *last = size && !starts_in_quotes ? memrchr(text, dialect->newline, size) : NULL;
        return (CsvRowEnds){last ? (size_t)(last - text) + 1 : 0,
                            search_blocks(*dialect, text, size, false, false).lines, starts_in_quotes};
    }
    RowEndSearch found = search_blocks(*dialect, text, size, starts_in_quotes, true);
    return (CsvRowEnds){found.last_ends ? found.last_at + BLOCK_BYTES - (size_t)__builtin_clzll(found.last_ends) : 0,
                        found.lines, found.quoting.inside};
}

typedef struct {
    size_t rows;
    Quoting quoting;
    U64 returns, wrong; /* `returns` marks a CR after a closing quote, and `wrong` any other text there */
} Masks;

/* Returns the separators and line ends that are not within quotes. */
ALWAYS_INLINE U64 mask_block(Masks *masks, Dialect dialect, const uint8_t *text, size_t at, U64 real, bool quoted,
                             CsvTile *tile)
{
    Block block = block_load(text + at);
    U64 ends = block_matches(block, dialect.newline) & real, inside = 0;
    U64 delimiters = ends | (block_matches(block, dialect.separator) & real);
    if (quoted) {
        U64 quotes = block_matches(block, dialect.quote), was_closed = masks->quoting.closers >> 63;
        inside = find_quoted(&masks->quoting, quotes, delimiters);
        U64 after_closer = (masks->quoting.closers << 1 | was_closed) & ~(quotes | delimiters);
        if (after_closer | masks->returns) {
            U64 had_return = masks->returns >> 63;
            masks->returns = after_closer & block_matches(block, '\r');
            masks->wrong |= ((after_closer ^ masks->returns) | ((masks->returns << 1 | had_return) & ~ends)) & real;
        }
        for (U64 inner = ends & inside; inner; inner &= inner - 1)
            tile->inner_lines[tile->inner_line_count++] = (uint32_t)at + lowest_bit(inner);
    }
    masks->rows += (size_t)__builtin_popcountll(ends & ~inside);
    return delimiters & ~inside;
}

static inline void list_four(U64 *bits, uint32_t base, uint32_t *offsets)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        offsets[i] = base + lowest_bit(*bits);
        *bits &= *bits - 1;
    }
}

/* Lists the offset of each set bit. It writes `usual` offsets for every block, even past the block's last bit. A loop
 * whose length followed the bits would be mispredicted in most blocks. */
ALWAYS_INLINE uint32_t *list_bits(const U64 *blocks, size_t count, uint32_t base, uint32_t *offsets, size_t usual)
{
    for (const U64 *end = blocks + count; blocks < end; blocks++, base += BLOCK_BYTES) {
        U64 bits = *blocks;
#pragma GCC unroll 4
        for (size_t i = 0; i < usual; i += 4)
            list_four(&bits, base, offsets + i);
        for (size_t i = usual; bits; i += 4)
            list_four(&bits, base, offsets + i);
        offsets += __builtin_popcountll(*blocks);
    }
    return offsets;
}

/* Sets `rows`, and returns how many marks it found; 0 if text follows a closing quote. */
ALWAYS_INLINE size_t find_marks(Dialect dialect, const uint8_t *text, size_t start, size_t end, bool quoted,
                                CsvTile *tile)
{
    U64 delimiters[CSV_TILE_BYTES / BLOCK_BYTES];
    Masks masks = {.quoting.may_open = 1};
    size_t blocks = 0, at = start;
    tile->inner_line_count = 0;
    for (; at + BLOCK_BYTES <= end; at += BLOCK_BYTES)
        delimiters[blocks++] = mask_block(&masks, dialect, text, at, ~(U64)0, quoted, tile);
    if (at < end)
        delimiters[blocks++] = mask_block(&masks, dialect, text, at, first_bits(end - at), quoted, tile);
    tile->rows = masks.rows;
    tile->all_marks[0] = (uint32_t)start - 1;
    size_t expected = masks.rows * tile->shape.cells;
    const uint32_t *last =
        expected < 2 * blocks    ? list_bits(delimiters, blocks, (uint32_t)start, tile->all_marks + 1, 4)
        : expected < 6 * blocks  ? list_bits(delimiters, blocks, (uint32_t)start, tile->all_marks + 1, 8)
        : expected < 12 * blocks ? list_bits(delimiters, blocks, (uint32_t)start, tile->all_marks + 1, 12)
                                 : list_bits(delimiters, blocks, (uint32_t)start, tile->all_marks + 1, 16);
    return masks.wrong ? 0 : (size_t)(last - tile->all_marks);
}

/* The last bytes of the heading and its line end, as a word whose top byte is the newline. `mask` covers the other
 * bytes, as far as the heading reaches. Few rows but a repeat of the heading end in the same way. */
typedef struct {
    U64 word, mask;
} RowTail;

enum { TAIL_BYTES = sizeof(U64) - 1 };

static RowTail tail_of(STRING heading, bool has_return, uint8_t newline)
{
    RowTail tail = {UINT64_MAX, heading.length ? 0 : UINT64_MAX}; /* with no heading, bytes that text does not have */
    for (size_t at = heading.length - MIN(heading.length, TAIL_BYTES); at < heading.length + has_return; at++) {
        tail.word = tail.word >> 8 | (U64)(at < heading.length ? heading.bytes[at] : '\r') << 8 * TAIL_BYTES;
        tail.mask = tail.mask >> 8 | (U64)0xFF << 8 * TAIL_BYTES;
    }
    return (RowTail){tail.word >> 8 | (U64)newline << 8 * TAIL_BYTES, tail.mask >> 8};
}

/* The bits in which the word that ends at `stop` differs from the tail. */
static inline U64 tail_difference(RowTail tail, const uint8_t *text, uint32_t stop)
{
    U64 word;
    memcpy(&word, text + stop - TAIL_BYTES, sizeof word);
    return word ^ tail.word;
}

/* There are as many line ends as rows. So if each row has a line end after its last cell, no row has another. */
static bool rows_are_whole(const CsvTile *tile, const uint8_t *text, RowTail tail)
{
    const uint32_t cells = (uint32_t)tile->shape.cells, *before = tile->marks;
    U64 wrong = 0;
    uint32_t least_end = before[0] + 1 + cells; /* a row of bare separators ends before that */
#pragma GCC unroll 4
    for (size_t row = 0; row < tile->rows; row++) {
        uint32_t stop = *(before += cells);
        U64 difference = tail_difference(tail, text, stop);
        if (stop < least_end || !(difference & tail.mask))
            return false;
        wrong |= difference;
        least_end = stop + 1 + cells;
    }
    return !(wrong >> 8 * TAIL_BYTES);
}

static bool has_comment(const CsvTile *tile, const uint8_t *text, int comment)
{
    for (size_t row = 0; row < tile->rows; row++)
        if (text[tile->marks[row * tile->shape.cells] + 1] == comment)
            return true;
    return false;
}

/* Sets `ends`, leaving out a CR before each line end. False if a row is then blank, or ends in another CR, or if one
 * that has no CR ends with `tail`. */
static bool drop_returns(CsvTile *tile, const uint8_t *text, RowTail tail)
{
    const uint32_t cells = (uint32_t)tile->shape.cells, *before = tile->marks;
    for (size_t row = 0, rows = tile->rows; row < rows; row++, before += cells) {
        uint32_t stop = before[cells];
        if (text[stop - 1] == '\r' ? --stop - before[0] <= cells || text[stop - 1] == '\r'
                                   : !(tail_difference(tail, text, stop) & tail.mask))
            return false;
        tile->ends[row] = stop;
    }
    return true;
}

static bool rows_end_empty(const CsvTile *tile, const uint8_t *text)
{
    CsvCells last = csv_tile_cells(tile, tile->shape.cells - 1, 1);
    uint32_t filled = 0;
    for (size_t row = 0; row < tile->rows; row++) {
        Span cell = csv_cell_at(last, row);
        filled |= cell.length | (text[cell.offset - 2] == '\r');
    }
    return !filled;
}

/* How many of the `most` rows of the stretch have their line end after just the right number of cells. */
ALWAYS_INLINE size_t count_even_rows(const CsvTile *tile, const uint8_t *text, uint8_t newline, size_t most,
                                     size_t cells)
{
    const uint32_t *mark = tile->marks + 1;
    for (size_t row = 0; row < most; row++, mark += cells) {
#pragma GCC unroll 4
        for (size_t cell = 0; cell + 1 < cells; cell++)
            if (text[mark[cell]] == newline)
                return row;
        if (text[mark[cells - 1]] != newline)
            return row;
    }
    return most;
}

/* How many of the stretch's rows, which have the right number of cells, are plain in all else. Sets their `ends`. */
static size_t count_plain_rows(const Dialect *dialect, const uint8_t *text, CsvTile *tile)
{
    const CsvShape *shape = &tile->shape;
    const uint32_t *before = tile->marks;
    for (size_t row = 0; row < tile->rows; row++, before += shape->cells) {
        uint32_t start = before[0] + 1, stop = before[shape->cells];
        stop -= stop > start && text[stop - 1] == '\r';
        if (stop - start < shape->cells || text[stop - 1] == '\r' || text[start] == dialect->comment ||
            (shape->ends_empty && (before[shape->cells - 1] + 1 != stop || text[stop - 2] == '\r')) ||
            csv_repeats_heading((STRING){text + start, stop - start}, shape->heading) ||
            csv_repeats_subheading((STRING){text + start, stop - start}, shape->subheadings))
            return row;
        tile->ends[row] = stop;
    }
    return tile->rows;
}

/* A quick test of the whole stretch, which may fail though every row is plain. */
static bool rows_are_plain(const Dialect *dialect, const uint8_t *text, CsvTile *tile)
{
    uint8_t newline = (uint8_t)dialect->newline;
    size_t rows = tile->rows, cells = tile->shape.cells;
    if (rows * cells >= tile->mark_count)
        return false;
    if (tile->marks[cells] < TAIL_BYTES || tile->shape.subheadings.count) /* the test by tails will not do */
        return count_even_rows(tile, text, newline, rows, cells) == rows &&
               count_plain_rows(dialect, text, tile) == rows;
    return rows_are_whole(tile, text, tail_of(tile->shape.heading, tile->has_returns, newline)) &&
           (dialect->comment == MARK_NONE || !has_comment(tile, text, dialect->comment)) &&
           (!tile->has_returns || drop_returns(tile, text, tail_of(tile->shape.heading, false, newline))) &&
           (!tile->shape.ends_empty || rows_end_empty(tile, text));
}

/* The answer holds if each row has the right number of cells. */
static bool some_row_ends_with_return(const CsvTile *tile, const uint8_t *text)
{
    const uint32_t cells = (uint32_t)tile->shape.cells, *before = tile->marks;
#pragma GCC unroll 4
    for (size_t row = 0; row < tile->rows; row++)
        if (text[*(before += cells) - 1] == '\r')
            return true;
    return false;
}

bool csv_split_tile(const Dialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile)
{
    end = MIN(end, at + CSV_TILE_BYTES);
    tile->has_quotes = has_quotes(dialect, text + at, end - at);

    tile->mark_count = tile->has_quotes ? find_marks(*dialect, text, at, end, true, tile)
                                        : find_marks(*dialect, text, at, end, false, tile);
    tile->marks = tile->next_marks = tile->all_marks;
    tile->first_inner_line = tile->end = 0;
    if (!tile->rows || !tile->mark_count)
        return false;
    bool is_wide = tile->rows * WIDE_ROW_BYTES < end - at && tile->rows * tile->shape.cells < tile->mark_count &&
                   tile->marks[tile->shape.cells] > 0;
    tile->has_returns = is_wide ? some_row_ends_with_return(tile, text) : memchr(text + at, '\r', end - at) != NULL;
    if (rows_are_plain(dialect, text, tile))
        return true;
    tile->has_returns = memchr(text + at, '\r', end - at);
    while (text[tile->all_marks[tile->mark_count - 1]] != dialect->newline)
        tile->mark_count--;
    tile->end = tile->all_marks[tile->mark_count - 1] + 1;
    return false;
}

bool csv_split_stretch(const Dialect *dialect, const uint8_t *text, size_t at, CsvTile *tile)
{
    tile->marks = tile->next_marks;
    while ((uint32_t)(*tile->marks + 1) < at)
        tile->marks++;
    if ((uint32_t)(*tile->marks + 1) != at)
        return false;
    while (tile->first_inner_line < tile->inner_line_count && tile->inner_lines[tile->first_inner_line] < at)
        tile->first_inner_line++;
    size_t cells = tile->shape.cells, most = (size_t)(tile->all_marks + tile->mark_count - 1 - tile->marks) / cells;
    uint8_t newline = (uint8_t)dialect->newline;
    most = MIN(most, STRETCH_ROWS);
    tile->rows = cells == 2   ? count_even_rows(tile, text, newline, most, 2)
                 : cells == 3 ? count_even_rows(tile, text, newline, most, 3)
                              : count_even_rows(tile, text, newline, most, cells);
    if (tile->rows && !rows_are_plain(dialect, text, tile))
        tile->rows = count_plain_rows(dialect, text, tile);
    tile->next_marks = tile->marks + tile->rows * cells;
    return true;
}
