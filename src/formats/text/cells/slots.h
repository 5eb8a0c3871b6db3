/* formats/text/cells/slots.h: where a reader of text puts the cells that a command uses, and how each is read.
 *
 * The format finds the text of each cell. The files of this folder do the rest, so a cell means the same in any format.
 */
#pragma once

#include "batch/input_request.h"
#include "formats/text/nulls.h"

/* One cell of each row, parsed into a slot. All the uses of a column as a number or a time share one CellSlot. */
typedef struct {
    size_t column;
    FieldUse use;       /* USE_NUMBER stands for all uses as a number or a time */
    bool takes_numbers; /* every use allows a number */
    bool takes_times;   /* every use allows a time */
    Slot slot;
    const struct ReadCells *reading; /* NULL unless a function reads the cell; then `column` is its first */
    bool is_compared;                /* its text is compared, or is a key */
    uint32_t mark;                   /* as in LocalTimeSlot; 0 unless the value may be a local time */
} CellSlot;

typedef struct {
    Reader *reader; /* whose fields are read, and whose records grow */
    Arena *arena;
    CellStyle style;
    Nulls nulls;
    CellSlot *values;
    size_t count;
    size_t (*value_of)[USE_COUNT]; /* for each column and use: 1 + its index in `values`, or 0 */
    bool plain_numbers_count;      /* a cell that looks like a plain number is one: not a time, or quoted */
    bool uses_vbmi2;               /* as in TextOptions */
    bool compares_text;            /* some value `is_compared` */
} CellSlots;

/* Takes the options for cells from the request. */
MUST_CHECK bool cell_slots_open(CellSlots *slots, Arena *arena, Reader *reader, const InputRequest *request,
                                Error *err);

/* Call this once the reader has all its fields, and before any slot is added. */
void cell_slots_take_fields(CellSlots *slots);

/* A reader's `slot` and `reading_slot`. */
Slot cell_slots_add(CellSlots *slots, size_t column, FieldUse use);
Slot cell_slots_add_reading(CellSlots *slots, CellReading asked);

/* NULL if the column is not used in that way. */
static inline const CellSlot *cell_slots_find(const CellSlots *slots, size_t column, FieldUse use)
{
    return slots->value_of[column][use] ? &slots->values[slots->value_of[column][use] - 1] : NULL;
}

static inline bool cell_refuses_codes(const CellSlots *slots, const CellSlot *value)
{
    const bool *refuses = slots->reader->refuses_codes;
    return refuses && refuses[value->column] && value->use == USE_NUMBER && !value->reading;
}

/* store.c: a reader's `set_field`. A verbatim cell is written in the dialect `output`. */
MUST_CHECK bool cell_slots_set_field(const CellSlots *slots, const Dialect *output, size_t column, const char *value,
                                     uint8_t *record, Buffer *text, Error *err);

/* Whether the unquoted text of a cell is missing where a number or a time is expected. */
static inline bool cell_lacks_number(const CellSlots *slots, const char *text, size_t length)
{
    return cell_means_missing(text, length) ||
           nulls_have_value(&slots->nulls, slots->style.numbers, (STRING){(const U8 *)text, length});
}
