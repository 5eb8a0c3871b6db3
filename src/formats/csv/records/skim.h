/* formats/csv/records/skim.h: a quick walk over the first rows of a batch, for the looks that only lead to notes. */
#pragma once

#include "formats/csv/grammar/tokens.h"
#include "formats/csv/records/cursor.h"

typedef struct {
    CsvCursor cursor; /* at the current row */
    CsvTile tile;
    size_t tile_row;  /* the tile's next row; if the tile has no more, the cursor splits the next row itself */
    size_t next_tile; /* no tile is tried before this offset */
} CsvSkim;

/* The caller closes the cursor. False if memory ran out. */
bool csv_skim_open(CsvSkim *skim, const CsvReader *reader, Batch *batch);

/* As `csv_cursor_next`, but it leaves errors for the batch's decoding to report. */
bool csv_skim_next(CsvSkim *skim);
