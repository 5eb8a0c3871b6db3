/* formats/text/cells/long_numbers.h: fills the numbers that `read_plain_numbers` is slow at or leaves: long decimals,
 * and those with exponents. */
#pragma once

#include "formats/text/cells/plain_cells.h"

/* As `fill_plain_cells`, with `*left` for its result. False, with nothing done, unless the column starts with such
 * numbers and the processor has vectors for them. */
bool fill_long_column(const CellSlots *slots, const CellSlot *value, ColumnFill in, size_t *left);

/* Fills the numbers among the `count` rows in `in.left`, takes them off that list, and returns how many remain. */
size_t fill_long_numbers(const CellSlots *slots, const CellSlot *value, ColumnFill in, size_t count);
