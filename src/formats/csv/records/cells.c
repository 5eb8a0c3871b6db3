#include "formats/csv/records/cells.h"

#include "formats/csv/records/readings.h"
#include "formats/text/cell_advice.h"

/* Stores a cell that is no number of its type, as `result` says: it may be a time or missing. Else it fails. */
static bool store_other(const CsvValue *value, CellStyle style, STRING cell, ParseResult result, uint8_t *record,
                        Error *err)
{
    const char *text = (const char *)cell.bytes;
    const Slot *slot = &value->slot;
    NUMBER seconds;
    ParseResult as_time =
        value->takes_times ? cell_parse_time_in(style.times, text, cell.length, &seconds) : PARSE_SYNTAX;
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
    if (value->use == USE_PRESENCE || column->unit) {
        STRING bare = without_blanks(content);
        if (means_missing(bare))
            return true;
        record[slot->presence] = true;
        *parsed = !column->unit && is_nan_text(bare);
        return !column->unit || cell_parse_timestamp(style.times, bytes, cell.length, column->unit, parsed, err);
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

bool csv_decode_value(const CsvCursor *cursor, const CsvValue *value, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    Span cell;
    if (value->reading)
        return csv_store_reading(value, reader->style.numbers, &cursor->batch->text, record, err);
    if (value->use == USE_VERBATIM)
        return csv_decode_pass_through(cursor, &(CsvPassThrough){value->column, 1, value->slot.offset}, record, err);
    return csv_cursor_text(cursor, value->column, &cell, err) &&
           csv_store_value(reader, value, reader->style, &cursor->batch->text, cell, record, err);
}

bool csv_decode_row(const CsvCursor *cursor, uint8_t *record, Error *err)
{
    const CsvReader *reader = cursor->reader;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++) {
        if (!csv_decode_value(cursor, value, record, err)) {
            error_in_column(err, reader->base.fields.leaves[value->column].name);
            return false;
        }
    }
    for (size_t i = 0; i < reader->pass_through_count; i++)
        if (!csv_decode_pass_through(cursor, &reader->pass_throughs[i], record, err))
            return false;
    return cursor->batch->text.size <= MAX_BATCH_TEXT ||
           fail(err, ERROR_DATA, "one batch holds too much text; use a smaller --batch-rows");
}
