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

/* The whole rows within CSV_TILE_BYTES. With two columns:
 *
 *     text     a,"b,c"\r\n12,3\r\n
 *     marks    -1 1 8 11 14          the byte before each cell, and the last line end
 *     ends     7 13                  of each row's last cell, if the tile has a CR
 */
typedef struct {
    size_t rows, columns;
    bool has_quotes, has_returns;
    uint32_t marks[CSV_TILE_BYTES + 2 * 64];
    uint32_t ends[CSV_TILE_BYTES];
    uint32_t inner_lines[CSV_TILE_BYTES]; /* the line ends that are within quotes */
    size_t inner_line_count;
} CsvTile;

/* Splits the rows from `at` on. False if there is no whole row, or if any row is not plainly `tile->columns` cells: a
 * blank row, a comment and a mistake are all left to `csv_split_row`. The separator is one byte. */
bool csv_split_tile(const Dialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile);

/* Row r's cell is from 1 past before[r * before_step] up to ends[r * end_step]. */
typedef struct {
    const uint32_t *before, *ends;
    size_t before_step, end_step;
} CsvCells;

/* `count` neighbouring cells, as one. */
static inline CsvCells csv_tile_cells(const CsvTile *tile, size_t first, size_t count)
{
    bool ends_row = tile->has_returns && first + count == tile->columns;
    return (CsvCells){tile->marks + first, ends_row ? tile->ends : tile->marks + first + count, tile->columns,
                      ends_row ? 1 : tile->columns};
}

static inline Span csv_cell_at(CsvCells cells, size_t row)
{
    uint32_t start = cells.before[row * cells.before_step] + 1;
    return (Span){start, cells.ends[row * cells.end_step] - start};
}
