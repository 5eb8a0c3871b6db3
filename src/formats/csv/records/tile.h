/* formats/csv/records/tile.h: decodes a tile of rows one column at a time, with vectors. */
#pragma once

#include "formats/csv/grammar/tokens.h"
#include "formats/csv/records/cursor.h"

/* Fills `records` from the tile's stretch, and sets `is_bad` for each row with a cell that does not parse.
 * `normal` is the dialect that the tile was split in. There must be room for NUMBER_LANES more records. */
MUST_CHECK bool csv_fill_records(const CsvCursor *cursor, const CsvTile *tile, const Dialect *normal, uint8_t *records,
                                 bool *is_bad, Error *err);

/* Gives each row of the stretch its line, counting from `line`. Returns the line after them. */
uint32_t csv_number_lines(const CsvTile *tile, uint32_t line, uint32_t *lines);
