/* formats/text/cells/short_numbers.h: fills the numbers that most columns hold: short decimals, and missing values. */
#pragma once

#include "formats/text/cells/plain_cells.h"

/* As `fill_plain_cells`, for a slot of any type. */
size_t fill_short_numbers(NumberStyle style, ColumnFill in);
