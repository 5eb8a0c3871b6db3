/* formats/text/cells/plain_cells.h: parses a column's usual cells with vectors, in loops without calls. Call it only
 * under `uses_vectors`. */
#pragma once

#include "formats/text/cells/slots.h"

enum { PLAIN_CELL_ROWS = 256 };

/* One column of up to PLAIN_CELL_ROWS rows, on its way into the records. */
typedef struct {
    const uint8_t *text;
    Span *cells; /* with room up to a multiple of NUMBER_LANES */
    size_t rows;
    uint8_t *records; /* with room for as many rows as `cells` */
    size_t stride;
    Slot slot;
    uint32_t *left; /* gets the rows whose cells are not plain */
    const Nulls *nulls;
} ColumnFill;

static inline size_t leave_all(ColumnFill in)
{
    for (uint32_t row = 0; row < in.rows; row++)
        in.left[row] = row;
    return in.rows;
}

static inline bool may_be_null_text(ColumnFill in, Span cell)
{
    return in.nulls->text_filter && cell.length &&
           nulls_may_have_text(in.nulls, (STRING){in.text + cell.offset, cell.length});
}

/* Whether the value is text, and any cell that is not quoted stands for itself. */
static inline bool cell_is_any_text(const CellSlots *slots, const CellSlot *value)
{
    return value->slot.type == TYPE_STRING && !slots->nulls.set.length &&
           slots->reader->fields.leaves[value->column].type != TYPE_CHAR;
}

/* Fills the value's slot for the plain cells, and returns how many rows it has listed in `left` instead. Their slots
 * must be cleared and given to `cell_store`. Cells may be within `quote`, unless that is MARK_NONE. */
size_t fill_plain_cells(const CellSlots *slots, const CellSlot *value, int quote, ColumnFill in);
