/* formats/csv/grammar/tokens.h: the grammar of syntax.h, 64 bytes at a time. BUFFER_SLACK bytes must follow the
 * text. */
#pragma once

#include "formats/csv/grammar/syntax.h"

/* Where rows end in a piece of text that follows a line end. */
typedef struct {
    size_t whole; /* the end of its last whole row; 0 if there is none */
    size_t lines; /* the line ends in the whole text */
    bool ends_in_quotes;
} CsvRowEnds;

/* The separator must be one byte, and the dialect must have no comments. */
CsvRowEnds csv_find_row_ends(const Dialect *dialect, const uint8_t *text, size_t size, bool starts_in_quotes);

enum { CSV_TILE_BYTES = 16 << 10 };

/* What a plain row is like. */
typedef struct {
    size_t cells;
    bool ends_empty;         /* its last cell has no bytes, and the cell before does not end with a CR */
    STRING heading;          /* a row that repeats this is not plain */
    Subheadings subheadings; /* a row that repeats one of these is not plain */
} CsvShape;

/* The whole rows within CSV_TILE_BYTES, and a stretch of plain rows among them. With two cells in a row:
 *
 *     text     a,"b,c"\r\n12,3\r\n
 *     marks    -1 1 8 11 14          the byte before each cell, and the last line end
 *     ends     7 13                  of each row's last cell, if a row ends with a CR
 */
typedef struct {
    CsvShape shape; /* set by the caller */
    bool has_quotes, has_returns;
    size_t end;        /* of the last whole row, if some row is not plain; 0 if the marks are of no use */
    size_t mark_count; /* in `all_marks` */
    uint32_t all_marks[CSV_TILE_BYTES + 2 * 64];
    uint32_t inner_lines[CSV_TILE_BYTES]; /* the line ends that are within quotes */
    size_t inner_line_count;

    /* The stretch. */
    size_t rows;
    const uint32_t *marks;      /* within `all_marks` */
    const uint32_t *next_marks; /* where the search for the next stretch starts */
    size_t first_inner_line;    /* the index of the first of `inner_lines` that is not before the stretch */
    uint32_t ends[CSV_TILE_BYTES];
} CsvTile;

/* Splits the rows from `at` on, in a plain dialect. True if there is a whole row, and all the rows are plain and so
 * make one stretch. A blank row, a comment and a mistake are all left to `csv_split_row`. */
bool csv_split_tile(const Dialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile);

/* After `csv_split_tile` has failed, moves the stretch on to the plain rows from `at`, which may be none. `at` must be
 * before the tile's `end`. False if the tile has no row there, as after a comment with a quote in it. */
bool csv_split_stretch(const Dialect *dialect, const uint8_t *text, size_t at, CsvTile *tile);

/* Where a row of the stretch starts; with `row` just past the last, where the stretch ends. */
static inline size_t csv_tile_row_start(const CsvTile *tile, size_t row)
{
    return (uint32_t)(tile->marks[row * tile->shape.cells] + 1);
}

/* Row r's cell is from 1 past before[r * before_step] up to ends[r * end_step]. */
typedef struct {
    const uint32_t *before, *ends;
    size_t before_step, end_step;
} CsvCells;

/* `count` neighbouring cells, as one. */
static inline CsvCells csv_tile_cells(const CsvTile *tile, size_t first, size_t count)
{
    bool ends_row = tile->has_returns && first + count == tile->shape.cells;
    return (CsvCells){tile->marks + first, ends_row ? tile->ends : tile->marks + first + count, tile->shape.cells,
                      ends_row ? 1 : tile->shape.cells};
}

static inline Span csv_cell_at(CsvCells cells, size_t row)
{
    uint32_t start = cells.before[row * cells.before_step] + 1;
    return (Span){start, cells.ends[row * cells.end_step] - start};
}
