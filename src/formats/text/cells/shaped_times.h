/* formats/text/cells/shaped_times.h: fills a column of times by their shapes (number/time_shape.h). */
#pragma once

#include "formats/text/cells/plain_cells.h"

/* As `fill_plain_cells`, with `*left` for its result. False, with nothing done, unless the value may be a time and the
 * column starts with one. */
bool fill_shaped_times(const CellSlots *slots, const CellSlot *value, int quote, ColumnFill in, size_t *left);
