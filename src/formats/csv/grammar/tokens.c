/* Finds which of a tile's rows are plain. */
#include "formats/csv/grammar/tokens.h"

#include "base/inline.h"
#include "base/simd/lanes.h"
#include "formats/text/bytes/byte_vectors.h"

#include <sys/param.h>

enum { TAIL_BYTES = sizeof(U64), MOST_RETURNS = 2, COPIED_MARKS = 8 };

/* A test of a row's last TAIL_BYTES, with its line end as the word's top byte. */
typedef struct {
    U64 mask, bytes;
} Tail;

/* The tail of a row that has `text` and then `after` more bytes. No row has that of an empty text. */
static Tail tail_of(STRING text, size_t after)
{
    Tail tail = {0, !text.length};
    for (size_t back = 1; back <= MIN(text.length, TAIL_BYTES - after); back++) {
        size_t shift = 8 * (TAIL_BYTES - after - back);
        tail.mask |= (U64)0xFF << shift;
        tail.bytes |= (U64)text.bytes[text.length - back] << shift;
    }
    return tail;
}

static Tail tail_of_return(size_t after)
{
    return tail_of((STRING){(const U8 *)"\r", 1}, after);
}

#if HAS_LANES

/* The tail of a row of bare separators. */
static Tail tail_of_empty_row(const Dialect *dialect, size_t cells, size_t after)
{
    uint8_t bytes[TAIL_BYTES];
    memset(bytes, dialect->separator, sizeof bytes);
    bytes[0] = (uint8_t)dialect->newline;
    return tail_of((STRING){bytes, MIN(cells, sizeof bytes)}, after);
}

static inline Lanes have_tail(Lanes words, Tail tail)
{
    return is_equal(words & tail.mask, WORDS(tail.bytes));
}

/* Whether every row has the stretch's `returns` and a line end after its last cell, and no tail of an odd row. There
 * are as many line ends as rows, so no row then has another. */
static bool tails_are_plain(const Dialect *dialect, const uint8_t *text, const CsvTile *tile)
{
    const size_t cells = tile->shape.cells, step = tile->step, rows = tile->rows, after = 1 + tile->returns;
    if (rows < LANE_COUNT || tile->marks[cells] < TAIL_BYTES)
        return false;
    const uint8_t line_end[] = {'\r', '\r', (uint8_t)dialect->newline};
    const Tail right = tail_of((STRING){line_end + sizeof line_end - after, after}, 0),
               heading = tail_of(tile->shape.heading, after), empty = tail_of_empty_row(dialect, cells, after),
               extra_return = tail_of_return(after);
    Lanes wrong = WORDS(0), odd = WORDS(0);
    for (size_t row = 0; row < rows; row += LANE_COUNT) {
        const uint32_t *ends = tile->marks + MIN(row, rows - LANE_COUNT) * step + cells;
        U32 offsets[LANE_COUNT];
#pragma GCC unroll 4
        for (size_t i = 0; i < LANE_COUNT; i++)
            offsets[i] = ends[i * step] - TAIL_BYTES;
        Lanes words = load_words(text, offsets);
        wrong |= words ^ right.bytes;
        odd |= have_tail(words, heading) | have_tail(words, empty) | have_tail(words, extra_return);
    }
    return all_zero((wrong & right.mask) | odd);
}

#else

#define tails_are_plain(dialect, text, tile) false

#endif

static bool has_comment(const CsvTile *tile, const uint8_t *text, int comment)
{
    for (size_t row = 0; row < tile->rows; row++)
        if (text[csv_tile_row_start(tile, row)] == comment)
            return true;
    return false;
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

/* It may copy up to COPIED_MARKS too many. */
static inline void copy_marks(const uint32_t *marks, size_t count, uint32_t *own)
{
    for (size_t i = 0; i < count; i += COPIED_MARKS)
        memcpy(own + i, marks + i, COPIED_MARKS * sizeof *marks);
}

/* Gives each row marks of its own, if every line is either empty or has the right number of cells. */
static bool skip_empty_lines(const Dialect *dialect, const uint8_t *text, CsvTile *tile)
{
    const size_t cells = tile->shape.cells, lines = tile->lines, marks = tile->found.count - 1;
    if (!tile->shape.skips_empty_lines || tile->returns > 1 || cells == 1 || (marks - lines) % (cells - 1))
        return false;
    const uint32_t *starts = tile->row_starts, empty_bytes = 1 + tile->returns;
    const uint8_t empty_start = tile->returns ? '\r' : (uint8_t)dialect->newline;
    size_t rows = 0;
#pragma GCC unroll 4
    for (size_t line = 0; line < lines; line++) {
        tile->own_lines[rows] = (uint16_t)line;
        rows += (starts[line + 1] - starts[line] != empty_bytes) | (text[starts[line]] != empty_start);
    }
    if (rows * (cells - 1) + lines != marks || rows > CSV_TILE_BYTES / (cells + 1))
        return false;
    uint32_t wrong = 0, *own = tile->own_marks;
    const uint32_t *base = tile->found.marks; /* past the separators of the rows so far */
    for (size_t row = 0; row < rows; row++, base += cells - 1, own += cells + 1) {
        size_t line = tile->own_lines[row];
        wrong |= base[line + cells] ^ starts[line + 1];
        copy_marks(base + line, cells + 1, own);
    }
    tile->marks = tile->own_marks;
    tile->step = cells + 1;
    tile->rows = rows;
    return !wrong;
}

/* Makes the whole tile one stretch, and supposes that each line is a row that ends like the first. */
static void take_whole_tile(const uint8_t *text, CsvTile *tile)
{
    const CsvMarks *found = &tile->found;
    tile->marks = found->marks;
    tile->step = tile->shape.cells;
    tile->rows = tile->lines = (uint32_t)found->row_count;
    tile->stretch_end = tile->end;
    size_t block = 0;
    while (!found->row_ends[block])
        block++;
    size_t length = block * BLOCK_BYTES + lowest_bit(found->row_ends[block]);
    const uint8_t *line_end = text + found->marks[0] + length;
    for (tile->returns = 0; tile->returns < MIN(MOST_RETURNS, length) && *--line_end == '\r';)
        tile->returns++;
}

/* A quick test of the stretch. It may fail though all the rows are plain. */
static bool seems_plain(const Dialect *dialect, const uint8_t *text, const CsvTile *tile)
{
    return !tile->shape.subheadings.count && tails_are_plain(dialect, text, tile) &&
           (dialect->comment == MARK_NONE || !has_comment(tile, text, dialect->comment)) &&
           (!tile->shape.ends_empty || rows_end_empty(tile, text));
}

/* For a row that is not empty and has the right number of cells. `marks` are its own, and it ends at `stop`. */
static __attribute__((noinline)) bool row_is_plain(const Dialect *dialect, const uint8_t *text, const CsvShape *shape,
                                                   const uint32_t *marks, uint32_t stop)
{
    STRING row = {text + *marks, stop - *marks}, heading = shape->heading;
    return text[stop - 1] != '\r' && text[*marks] != dialect->comment &&
           !(shape->ends_empty && (marks[shape->cells - 1] != stop || text[stop - 2] == '\r')) &&
           !(heading.length && heading.length <= row.length &&
             memcmp(text + stop - heading.length, heading.bytes, heading.length) == 0) &&
           !csv_repeats_subheading(row, shape->subheadings);
}

/* Makes a stretch of the lines from `next_row` on, up to one that is neither plain nor to be skipped. Empty lines may
 * come at random, so no branch depends on them. */
static void take_stretch(const Dialect *dialect, const uint8_t *text, CsvTile *tile)
{
    const CsvShape *shape = &tile->shape;
    const size_t cells = shape->cells;
    const Tail heading = tail_of(shape->heading, 1), extra_return = tail_of_return(1);
    const bool checks_all = shape->ends_empty || shape->subheadings.count || dialect->comment != MARK_NONE;
    const bool skips_lines = shape->skips_empty_lines, skips_rows = shape->skips_empty_rows;
    const uint32_t *const first = tile->row_starts + tile->next_row, *const end =
                                                                         tile->row_starts + tile->found.row_count;
    const uint32_t *line = first, *marks = tile->found.marks + tile->next_mark;
    const uint32_t *const marks_end = tile->found.marks + tile->found.count;
    size_t rows = 0;
    for (const size_t most_rows = CSV_TILE_BYTES / (cells + 1); line < end && rows < most_rows; line++) {
        uint32_t start = line[0], stop = line[1] - 1;
        stop -= (stop > start) & (text[stop - (stop > start)] == '\r');
        bool is_empty = stop == start, is_even = (size_t)(marks_end - marks) > cells && marks[cells] == line[1];
        bool is_bare = is_even & (stop - start == cells - 1), is_skipped = is_empty | is_bare;
        if (!((is_empty & skips_lines) | (is_bare & skips_rows) | (is_even & !is_skipped)))
            break;
        U64 word;
        memcpy(&word, text + MAX(stop + 1, TAIL_BYTES) - TAIL_BYTES, sizeof word);
        bool may_be_odd = checks_all | (stop < TAIL_BYTES) | ((word & heading.mask) == heading.bytes) |
                          ((word & extra_return.mask) == extra_return.bytes);
        if (__builtin_expect(may_be_odd, 0) && !is_skipped && !row_is_plain(dialect, text, shape, marks, stop))
            break;
        uint32_t *own = tile->own_marks + rows * (cells + 1);
        copy_marks(marks, cells, own);
        own[cells] = stop + 1;
        tile->own_lines[rows] = (uint16_t)(line - first);
        rows += !is_skipped;
        marks += 1 + ((cells - 1) & -(size_t)!is_empty);
    }
    tile->rows = rows;
    tile->step = cells + 1;
    tile->marks = tile->own_marks;
    tile->returns = 0;
    tile->stretch_end = *line;
    tile->lines = (uint32_t)(line - first);
    tile->next_row += tile->lines;
    tile->next_mark = (size_t)(marks - tile->found.marks);
}

bool csv_split_tile(const Dialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile)
{
    IN_BEST_BUILD(csv_find_marks, tile->uses_vbmi2)(dialect, text, at, MIN(end, at + CSV_TILE_BYTES), &tile->found);
    tile->rows = tile->lines = 0;
    tile->end = tile->first_inner_line = tile->next_row = tile->next_mark = 0;
    if (!tile->found.count)
        return false;
    tile->end = tile->found.marks[tile->found.count - 1];
    take_whole_tile(text, tile);
    bool is_even = tile->rows * tile->step + 1 == tile->found.count;
    if (is_even && seems_plain(dialect, text, tile))
        return true;
    IN_BEST_BUILD(csv_list_rows, tile->uses_vbmi2)(&tile->found, tile->row_starts);
    if (!is_even && skip_empty_lines(dialect, text, tile) && seems_plain(dialect, text, tile))
        return true;
    take_stretch(dialect, text, tile);
    return tile->stretch_end == tile->end;
}

bool csv_split_stretch(const Dialect *dialect, const uint8_t *text, size_t at, CsvTile *tile)
{
    const CsvMarks *found = &tile->found;
    while (tile->row_starts[tile->next_row] < at)
        tile->next_row++;
    if (tile->row_starts[tile->next_row] != at)
        return false;
    while (found->marks[tile->next_mark] < at)
        tile->next_mark++;
    while (tile->first_inner_line < found->inner_line_count && found->inner_lines[tile->first_inner_line] < at)
        tile->first_inner_line++;
    take_stretch(dialect, text, tile);
    return true;
}
