/* formats/csv/records/row_advice.h: what a bad row seems to be, and the option that would read the file. */
#pragma once

#include "formats/csv/records/cursor.h"

/* Sets the error for the cursor's current `row`, which has a bad quote or the wrong number of cells. */
void csv_explain_row(const CsvCursor *cursor, CsvRow row, Error *err);

/* For a `cell` of the current row that does not parse. If the cause lies in the row, not in how the cell is written,
 * this replaces the message's advice, which starts at `advice_start`, or adds to it. */
void csv_advise_on_cell(const CsvCursor *cursor, STRING cell, size_t advice_start, Error *err);
