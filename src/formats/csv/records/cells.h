/* formats/csv/records/cells.h: parses the cells of one row into a record. All errors in cells are worded here. */
#pragma once

#include "formats/csv/records/cursor.h"

/* The most text that a batch may hold before another row is decoded, since Spans have 32-bit offsets. */
static const size_t MAX_BATCH_TEXT = UINT32_MAX - 4 * (size_t)MAX_RECORD_BYTES;

/* Parses `cell`, which is unquoted and lies in `text`, into the value's slot of a zeroed record. */
MUST_CHECK bool csv_store_value(const CsvReader *reader, const CsvValue *value, CellStyle style, const Buffer *text,
                                Span cell, uint8_t *record, Error *err);

/* Parses one value from the cursor's current cells. */
MUST_CHECK bool csv_decode_value(const CsvCursor *cursor, const CsvValue *value, uint8_t *record, Error *err);

/* Stores the Span of some of the cursor's current cells that pass through. */
MUST_CHECK bool csv_decode_pass_through(const CsvCursor *cursor, const CsvPassThrough *pass_through, uint8_t *record,
                                        Error *err);

/* Fills every slot of a zeroed record from the cursor's current row. */
MUST_CHECK bool csv_decode_row(const CsvCursor *cursor, uint8_t *record, Error *err);

/* Whether neighbouring cells are in the output's order and dialect already, and so need no copy. */
static inline bool csv_passes_unchanged(const CsvCursor *cursor)
{
    int separator = cursor->file->dialect.separator;
    return separator == cursor->reader->output.separator && separator != MARK_BLANKS && !cursor->file->order &&
           !cursor->blank;
}
