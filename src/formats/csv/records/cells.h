/* formats/csv/records/cells.h: parses the cells of one row into a record. */
#pragma once

#include "formats/csv/records/cursor.h"
#include "formats/text/cells/store.h"

typedef enum {
    CELL_STORED,
    CELL_UNREADABLE, /* it does not parse; no message is made, since --bad-rows may want none */
    CELL_FAILED,     /* with an error, for lack of memory */
} CellOutcome;

/* Parses one value from the cursor's current cells. `cell` gets the unquoted text of a cell that is unreadable. */
MUST_CHECK CellOutcome csv_decode_value(const CsvCursor *cursor, const CellSlot *value, uint8_t *record, Span *cell,
                                        Error *err);

/* Stores the Span of some of the cursor's current cells that pass through. */
MUST_CHECK bool csv_decode_pass_through(const CsvCursor *cursor, const CsvPassThrough *pass_through, uint8_t *record,
                                        Error *err);

/* Fills every slot of a zeroed record from the cursor's current row. False, with no error, if --bad-rows drops the row.
 */
MUST_CHECK bool csv_decode_row(CsvCursor *cursor, uint8_t *record, Error *err);

/* Whether neighbouring cells are in the output's order and dialect already, and so need no copy. */
static inline bool csv_passes_unchanged(const CsvCursor *cursor)
{
    const Dialect *from = &cursor->file->dialect, *to = &cursor->reader->output;
    return from->separator == to->separator && from->newline == to->newline && dialect_is_plain(from) &&
           !cursor->file->order && !cursor->is_filled_out;
}
