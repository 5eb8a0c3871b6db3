/* formats/csv/grammar/tokens.h: the grammar of syntax.h, 64 bytes at a time. BUFFER_SLACK bytes must follow the
 * text. */
#pragma once

#include "formats/csv/grammar/marks.h"

/* Where rows end in a piece of text that follows a line end. */
typedef struct {
    size_t whole; /* the end of its last whole row; 0 if there is none */
    size_t lines; /* the line ends in the whole text */
    bool ends_in_quotes;
} CsvRowEnds;

/* Whether the vector code can read the dialect. It cannot if an escape or a comment mark is also some other mark. */
static inline bool csv_suits_vectors(const Dialect *dialect)
{
    bool escape_is_mark = dialect->escape == dialect->separator || dialect->escape == ' ' ||
                          (dialect->escape >= '\t' && dialect->escape <= '\r');
    return dialect_is_plain(dialect) || !(escape_is_mark || dialect->comment == ' ' || dialect->comment == '\t');
}

/* The dialect must suit vectors, and have no comments. */
typedef CsvRowEnds CsvFindRowEnds(const Dialect *dialect, const uint8_t *text, size_t size, bool starts_in_quotes);
CsvFindRowEnds csv_find_row_ends, csv_find_row_ends_vbmi2;

/* What a plain row is like. */
typedef struct {
    size_t cells;
    bool ends_empty;         /* its last cell has no bytes, and the cell before does not end with a CR */
    STRING heading;          /* a row that ends with this is not plain */
    Subheadings subheadings; /* a row that repeats one of these is not plain */
    bool skips_empty_lines;  /* a stretch of plain rows may have these between them */
    bool skips_empty_rows;   /* and also rows of just the separators */
} CsvShape;

/* The whole rows within CSV_TILE_BYTES, and a stretch of plain rows among them. */
typedef struct {
    CsvShape shape; /* set by the caller */
    bool uses_vbmi2;
    CsvMarks found;
    size_t end; /* of the last whole row; 0 if the marks are of no use */

    /* The stretch. Cell c of row r starts at marks[r * step + c]. It ends one byte before the next mark, and a row's
     * last cell `returns` bytes before that. */
    size_t rows, step;
    const uint32_t *marks;
    uint32_t returns;
    size_t stretch_end;
    uint32_t lines;          /* its line ends that are not within quotes */
    size_t first_inner_line; /* the index of the first of `inner_lines` that is not before the stretch */

    /* If the tile's rows are not all alike, each row of the stretch gets marks of its own. */
    size_t next_row, next_mark; /* where the search for the next stretch starts */
    uint32_t row_starts[CSV_TILE_BYTES + CSV_LIST_SLACK];
    uint32_t own_marks[CSV_TILE_BYTES + CSV_LIST_SLACK];
    uint16_t own_lines[CSV_TILE_BYTES]; /* for each row: how many of the `lines` come before it */
} CsvTile;

/* Call this before a tile's first use. */
static inline void csv_tile_open(CsvTile *tile, bool uses_vbmi2)
{
    tile->uses_vbmi2 = uses_vbmi2;
    tile->rows = 0;
}

/* Splits the rows from `at` on, in a plain dialect, and finds their first stretch, which may be empty. True if there is
 * a whole row, and the stretch reaches the tile's `end`. A comment and a mistake are left to `csv_split_row`. */
bool csv_split_tile(const Dialect *dialect, const uint8_t *text, size_t at, size_t end, CsvTile *tile);

/* After `csv_split_tile` has failed, moves the stretch on to the plain rows from `at`, which may be none. `at` must be
 * before the tile's `end`. False if the tile has no row there, as after a comment with a quote in it. */
bool csv_split_stretch(const Dialect *dialect, const uint8_t *text, size_t at, CsvTile *tile);

static inline size_t csv_tile_row_start(const CsvTile *tile, size_t row)
{
    return tile->marks[row * tile->step];
}

/* Row r's cell is from starts[r * step] up to `gap` bytes before starts[r * step + count]. */
typedef struct {
    const uint32_t *starts;
    size_t step, count;
    uint32_t gap;
} CsvCells;

/* `count` neighbouring cells, as one. */
static inline CsvCells csv_tile_cells(const CsvTile *tile, size_t first, size_t count)
{
    return (CsvCells){tile->marks + first, tile->step, count,
                      1 + (first + count == tile->shape.cells ? tile->returns : 0)};
}

static inline Span csv_cell_at(CsvCells cells, size_t row)
{
    const uint32_t *start = cells.starts + row * cells.step;
    return (Span){*start, start[cells.count] - cells.gap - *start};
}
