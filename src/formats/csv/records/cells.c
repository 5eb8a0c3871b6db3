#include "formats/csv/records/cells.h"

#include "formats/csv/records/row_advice.h"
#include "formats/text/cell_reading.h"

#include <sys/param.h>

/* The cells as they lie in the row if that will do, or else a copy in the output's order and dialect. */
static bool find_pass_through(const CsvCursor *cursor, const CsvPassThrough *pass_through, Span *span, Error *err)
{
    const Dialect *from = &cursor->file->dialect, *to = &cursor->reader->output;
    if (csv_passes_unchanged(cursor)) {
        Span first = cursor->cells[pass_through->column],
             last = cursor->cells[pass_through->column + pass_through->count - 1];
        *span = (Span){first.offset, last.offset + last.length - first.offset};
        return true;
    }
    Buffer *text = &cursor->batch->text;
    size_t start = text->size;
    for (size_t i = 0; i < pass_through->count; i++)
        if ((i && !buffer_append(text, &(uint8_t){(uint8_t)to->separator}, 1, err)) ||
            !csv_transcribe(from, to, text, csv_cursor_cell(cursor, pass_through->column + i), err))
            return false;
    *span = (Span){(U32)start, (U32)(text->size - start)};
    return true;
}

bool csv_decode_pass_through(const CsvCursor *cursor, const CsvPassThrough *pass_through, uint8_t *record, Error *err)
{
    Span span;
    if (!find_pass_through(cursor, pass_through, &span, err))
        return false;
    memcpy(record + pass_through->offset, &span, sizeof span);
    return true;
}

CellOutcome csv_decode_value(const CsvCursor *cursor, const CellSlot *value, uint8_t *record, Span *cell, Error *err)
{
    if (value->use == USE_VERBATIM)
        return csv_decode_pass_through(cursor, &(CsvPassThrough){value->column, 1, value->slot.offset}, record, err)
                   ? CELL_STORED
                   : CELL_FAILED;
    if (value->reading)
        memcpy(cell, record + value->reading->spans[0], sizeof *cell);
    else if (!csv_cursor_text(cursor, value->column, cell, err))
        return CELL_FAILED;
    return cell_store(&cursor->reader->slots, value, &cursor->batch->text, *cell, record, NULL) ? CELL_STORED
                                                                                                : CELL_UNREADABLE;
}

/* Sets the error for a cell that does not parse, by parsing it again. */
static void explain_cell(const CsvCursor *cursor, const CellSlot *value, Span cell, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    STRING content = {cursor->batch->text.data + cell.offset, cell.length};
    if (cell_store(&reader->slots, value, &cursor->batch->text, cell, record, err))
        return;
    /* The message starts with an excerpt of the cell, which may hold a semicolon itself. */
    size_t advice = MIN(strlen(excerpt((const char *)content.bytes, content.length).text), strlen(err->message));
    cell_add_text_advice(&reader->slots, value, err);
    csv_advise_on_cell(cursor, content, advice + strcspn(err->message + advice, ";"), err);
    error_in_column(err, reader->base.fields.leaves[value->column].name);
}

/* Does what --bad-rows says with a cell that does not parse. Returns whether the row may still become a record. */
static bool take_bad_cell(CsvCursor *cursor, const CellSlot *value, Span cell, uint8_t *record, Error *err)
{
    const Leaf *column = &cursor->reader->base.fields.leaves[value->column];
    BadRows rule = cursor->reader->options.bad_rows;
    if (rule == BAD_ROWS_STOP || (!value->takes_numbers && !value->takes_times)) {
        explain_cell(cursor, value, cell, record, err);
        return false;
    }
    Flaw flaw = {FLAW_BAD_CELL, rule == BAD_ROWS_SKIP ? REMEDY_DROPPED : REMEDY_MENDED, .cell = cell,
                 .column = column->name,
                 .expected = cell_expected(&cursor->reader->slots, value, &cursor->batch->text, cell)};
    cursor->is_unreadable[value->column] = rule == BAD_ROWS_KEEP;
    return (cursor->is_mended || csv_cursor_add_flaw(cursor, flaw, err)) && rule == BAD_ROWS_KEEP;
}

/* Makes an unreadable cell missing in all its uses, but for the copy that passes through. */
static void clear_unreadable(CsvCursor *cursor, uint8_t *record)
{
    const CsvReader *reader = cursor->reader;
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++) {
        if (cursor->is_unreadable[value->column] && value->use != USE_VERBATIM)
            cell_slot_clear(value, record);
    }
    memset(cursor->is_unreadable, false, reader->base.fields.leaf_count);
}

bool csv_decode_row(CsvCursor *cursor, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    for (const CellSlot *value = reader->slots.values; value < reader->slots.values + reader->slots.count; value++) {
        Span cell;
        CellOutcome outcome = csv_decode_value(cursor, value, record, &cell, err);
        if (outcome == CELL_FAILED || (outcome == CELL_UNREADABLE && !take_bad_cell(cursor, value, cell, record, err)))
            return false;
    }
    if (cursor->is_mended)
        clear_unreadable(cursor, record);
    for (size_t i = 0; i < reader->pass_through_count; i++)
        if (!csv_decode_pass_through(cursor, &reader->pass_throughs[i], record, err))
            return false;
    return check_batch_text(&cursor->batch->text, err);
}
