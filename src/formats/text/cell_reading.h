/* formats/text/cell_reading.h: the values of number(), seconds() and time(). Each is made from cells whose text is in
 * the record already, so a reader fills its slot after theirs. */
#pragma once

#include "base/buffer.h"
#include "batch/slot.h"
#include "formats/text/nulls.h"

typedef struct ReadCells {
    CellReading asked;
    const uint32_t *spans; /* for each of the fields, the offset of its text's Span in the record */
    uint32_t mark;         /* as in LocalTimeSlot, for a time under --tz */
} ReadCells;

/* Whether two readings give the same values. */
bool cell_readings_agree(CellReading a, CellReading b);

/* Fills `slot` with what the reading makes of the record, whose Spans point into `text`. `err` may be NULL. */
MUST_CHECK bool cell_reading_store(const ReadCells *reading, const Slot *slot, CellStyle style, const Nulls *nulls,
                                   const Buffer *text, uint8_t *record, Error *err);
