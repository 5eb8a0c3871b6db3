/* formats/text/cells/store.h: parses one cell of any kind into its slot. All errors in cells are worded here. */
#pragma once

#include "formats/text/cells/slots.h"

/* Parses `cell`, which is unquoted and lies in `text`, into a slot that is zero. A cell that is one of the --null texts
 * must be given as empty. If `err` is NULL, no message is made. */
MUST_CHECK bool cell_store(const CellSlots *slots, const CellSlot *value, const Buffer *text, Span cell,
                           uint8_t *record, Error *err);

/* Makes the value missing. */
static inline void cell_slot_clear(const CellSlot *value, uint8_t *record)
{
    memset(record + value->slot.offset, 0, value->slot.size);
    record[value->slot.presence] = false;
}

/* Ends the message of a failed `cell_store` with any of the reader's `text_advice`. */
void cell_add_text_advice(const CellSlots *slots, const CellSlot *value, Error *err);

/* What a cell should have been, such as "a number". */
const char *cell_expected(const CellSlots *slots, const CellSlot *value, const Buffer *text, Span cell);

/* The most text that a batch may hold before more rows are decoded, since Spans have 32-bit offsets. */
static const size_t MAX_BATCH_TEXT = UINT32_MAX - 4 * (size_t)MAX_RECORD_BYTES;

MUST_CHECK static inline bool check_batch_text(const Buffer *text, Error *err)
{
    return text->size <= MAX_BATCH_TEXT ||
           fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
}
