#include "formats/csv/records/cells.h"

#include "formats/csv/records/row_advice.h"
#include "formats/text/cell_advice.h"
#include "formats/text/cell_reading.h"

#include <sys/param.h>

/* Stores a cell that is no number of its type, as `result` says: it may be a time or missing. Else it fails. */
static bool store_other(const CsvValue *value, CellStyle style, STRING cell, ParseResult result, uint8_t *record,
                        Error *err)
{
    const char *text = (const char *)cell.bytes;
    const Slot *slot = &value->slot;
    NUMBER seconds;
    ParseResult as_time = value->takes_times ? cell_parse_local_time(cell_time_style(style), text, cell.length,
                                                                     &seconds, record + value->mark)
                                             : PARSE_SYNTAX;
    if (as_time == PARSE_OK) {
        memcpy(record + slot->offset, &seconds, sizeof seconds);
        record[slot->presence] = true;
        if (slot->is_time != NO_FLAG)
            record[slot->is_time] = true;
        return true;
    }
    memset(record + slot->offset, 0, slot->size);
    if (value->use == USE_NUMBER_IF_ANY || cell_means_missing(text, cell.length))
        return true;
    if (!err)
        return false;
    if (as_time == PARSE_SKIPPED_TIME)
        return fail_skipped_time(style.zone, text, cell.length, err);
    if (!value->takes_numbers && !value->takes_times)
        return fail(err, ERROR_DATA, "%s is used both as a number and as a time; declare the column's type with -t",
                    excerpt(text, cell.length).text);
    if (!value->takes_numbers || as_time == PARSE_RANGE)
        cell_explain_time(style, text, cell.length, as_time, err);
    else
        cell_explain(style, slot->type, text, cell.length, result, err);
    return false;
}

bool csv_store_value(const CsvReader *reader, const CsvValue *value, CellStyle style, const Buffer *text, Span cell,
                     uint8_t *record, Error *err)
{
    STRING content = {text->data + cell.offset, cell.length};
    const char *bytes = (const char *)content.bytes;
    const Leaf *column = &reader->base.fields.leaves[value->column];
    const Slot *slot = &value->slot;
    uint8_t *parsed = record + slot->offset;
    if (!cell.length)
        return true;
    if (slot->type == TYPE_STRING) {
        memcpy(parsed, &cell, sizeof cell);
        record[slot->presence] = true;
        return column->type != TYPE_CHAR || cell_fits_char(bytes, cell.length, column->size, err);
    }
    if (nulls_have_value(&reader->nulls, style.numbers, content))
        return true;
    if (value->use == USE_PRESENCE || column->unit) {
        STRING bare = without_blanks(content);
        if (means_missing(bare))
            return true;
        record[slot->presence] = true;
        *parsed = !column->unit && is_nan_text(bare);
        return !column->unit || cell_parse_timestamp(cell_time_style(style), bytes, cell.length, column->unit, parsed,
                                                     record + value->mark, err);
    }
    ParseResult result =
        value->takes_numbers ? cell_parse(style.numbers, slot->type, bytes, cell.length, parsed) : PARSE_SYNTAX;
    if (result != PARSE_OK)
        return store_other(value, style, content, result, record, err);
    NUMBER *number = (NUMBER *)parsed;
    if (value->use == USE_NUMBER_IF_ANY && number->tag == NUMBER_FLOAT &&
        is_written_as_integer(without_blanks(content)))
        number->tag = NUMBER_LOST;
    record[slot->presence] = true;
    return true;
}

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

static bool store(const CsvCursor *cursor, const CsvValue *value, Span cell, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    const Buffer *text = &cursor->batch->text;
    return value->reading
               ? cell_reading_store(value->reading, &value->slot, reader->style, &reader->nulls, text, record, err)
               : csv_store_value(reader, value, reader->style, text, cell, record, err);
}

CellOutcome csv_decode_value(const CsvCursor *cursor, const CsvValue *value, uint8_t *record, Span *cell, Error *err)
{
    if (value->use == USE_VERBATIM)
        return csv_decode_pass_through(cursor, &(CsvPassThrough){value->column, 1, value->slot.offset}, record, err)
                   ? CELL_STORED
                   : CELL_FAILED;
    if (value->reading)
        memcpy(cell, record + value->reading->spans[0], sizeof *cell);
    else if (!csv_cursor_text(cursor, value->column, cell, err))
        return CELL_FAILED;
    return store(cursor, value, *cell, record, NULL) ? CELL_STORED : CELL_UNREADABLE;
}

/* Sets the error for a cell that does not parse, by parsing it again. */
static void explain_cell(const CsvCursor *cursor, const CsvValue *value, Span cell, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    STRING content = {cursor->batch->text.data + cell.offset, cell.length};
    if (store(cursor, value, cell, record, err))
        return;
    /* The message starts with an excerpt of the cell, which may hold a semicolon itself. */
    size_t advice = MIN(strlen(excerpt((const char *)content.bytes, content.length).text), strlen(err->message));
    const char *text_advice = reader->base.text_advice ? reader->base.text_advice[value->column] : NULL;
    if (text_advice && value->takes_numbers && value->takes_times)
        error_append(err, "%s", text_advice);
    csv_advise_on_cell(cursor, content, advice + strcspn(err->message + advice, ";"), err);
    error_in_column(err, reader->base.fields.leaves[value->column].name);
}

static const char *expected_of(const CsvValue *value, const Leaf *column)
{
    static const char *const readings[] = {
        [READING_NUMBER] = "a number", [READING_SECONDS] = "an elapsed time", [READING_TIME] = "a time"};
    if (value->reading)
        return readings[value->reading->asked.kind];
    if (column->type == TYPE_NUMBER && value->slot.type == TYPE_NUMBER)
        return value->takes_numbers ? "a number" : "a time";
    return column->unit ? "a timestamp" : column->type == TYPE_CHAR ? "char of that size" : type_name(value->slot.type);
}

/* Does what --bad-rows says with a cell that does not parse. Returns whether the row may still become a record. */
static bool take_bad_cell(CsvCursor *cursor, const CsvValue *value, Span cell, uint8_t *record, Error *err)
{
    const Leaf *column = &cursor->reader->base.fields.leaves[value->column];
    BadRows rule = cursor->reader->options.bad_rows;
    if (rule == BAD_ROWS_STOP || (!value->takes_numbers && !value->takes_times)) {
        explain_cell(cursor, value, cell, record, err);
        return false;
    }
    Flaw flaw = {FLAW_BAD_CELL, rule == BAD_ROWS_SKIP ? REMEDY_DROPPED : REMEDY_MENDED, .cell = cell,
                 .column = column->name, .expected = expected_of(value, column)};
    cursor->is_unreadable[value->column] = rule == BAD_ROWS_KEEP;
    return (cursor->is_mended || csv_cursor_add_flaw(cursor, flaw, err)) && rule == BAD_ROWS_KEEP;
}

/* Makes an unreadable cell missing in all its uses, but for the copy that passes through. */
static void clear_unreadable(CsvCursor *cursor, uint8_t *record)
{
    const CsvReader *reader = cursor->reader;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++) {
        if (cursor->is_unreadable[value->column] && value->use != USE_VERBATIM) {
            memset(record + value->slot.offset, 0, value->slot.size);
            record[value->slot.presence] = false;
        }
    }
    memset(cursor->is_unreadable, false, reader->base.fields.leaf_count);
}

bool csv_decode_row(CsvCursor *cursor, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++) {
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
    return cursor->batch->text.size <= MAX_BATCH_TEXT ||
           fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
}
