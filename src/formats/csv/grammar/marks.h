/* formats/csv/grammar/marks.h: finds the separators and line ends in a tile of text of a plain dialect. */
#pragma once

#include "formats/csv/grammar/syntax.h"
#include "formats/text/bytes/two_builds.h"

enum { CSV_TILE_BYTES = 16 << 10, CSV_TILE_BLOCKS = CSV_TILE_BYTES / 64, CSV_LIST_SLACK = 2 * 64 };

/* A mark is the offset at which a cell starts: the tile's start, or one past a separator or a line end.
 *
 *     text     a,"b,c"\r\n12,3\r\n
 *     marks    0 2 9 12 15
 */
typedef struct {
    bool has_quotes;
    size_t row_count; /* the line ends that are not within quotes */
    size_t count;     /* of the `marks`, up to the one after the last row; 0 if text follows a closing quote */
    size_t inner_line_count;
    U64 row_ends[CSV_TILE_BLOCKS]; /* a bit for each byte */
    uint32_t marks[CSV_TILE_BYTES + CSV_LIST_SLACK];
    uint32_t inner_lines[CSV_TILE_BYTES]; /* the line ends that are within quotes */
} CsvMarks;

/* The text is at most CSV_TILE_BYTES, and starts a row. */
typedef void CsvFindMarks(const Dialect *dialect, const uint8_t *text, size_t start, size_t end, CsvMarks *found);
CsvFindMarks csv_find_marks, csv_find_marks_vbmi2;

/* Lists the marks that start a row, and the one after the last row. There must be a row. */
typedef void CsvListRows(const CsvMarks *found, uint32_t *starts);
CsvListRows csv_list_rows, csv_list_rows_vbmi2;
