/* formats/csv/records/tile.h: decodes a tile of rows one column at a time, with vectors. */
#pragma once

#include "formats/csv/grammar/tokens.h"
#include "formats/csv/records/cursor.h"

/* Adds the next tile's rows to the batch, and moves the cursor past them. If any row is unusual or wrong, it adds none
 * and returns false. `tile` is scratch. */
bool csv_decode_tile(CsvCursor *cursor, CsvTile *tile);
