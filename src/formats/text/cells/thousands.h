/* formats/text/cells/thousands.h: takes the thousands marks out of short cells. Call it only under `uses_vectors`. */
#pragma once

#include "formats/text/cells/plain_cells.h"

enum { UNMARKED_BYTES = 16 };

typedef struct {
    Span cells[PLAIN_CELL_ROWS];
    uint8_t text[PLAIN_CELL_ROWS * UNMARKED_BYTES + BUFFER_SLACK];
} UnmarkedCells;

/* Copies the cells, without their marks if those all stand where they belong. A cell of more than UNMARKED_BYTES
 * becomes empty. False, with nothing copied, if no cell has a mark. */
bool remove_thousands_marks(ColumnFill in, NumberStyle style, UnmarkedCells *out);
