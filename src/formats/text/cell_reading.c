#include "formats/text/cell_reading.h"

#include "batch/column.h"
#include "formats/text/cell_advice.h"
#include "formats/text/cell_forms.h"
#include "kernels/text/cell_text.h"

#include <sys/param.h>

enum { MAX_JOINED_BYTES = 256 }; /* more than any time takes */

bool cell_readings_agree(CellReading a, CellReading b)
{
    return a.kind == b.kind && a.field_count == b.field_count &&
           memcmp(a.fields, b.fields, a.field_count * sizeof *a.fields) == 0 &&
           (a.format && b.format ? strcmp(a.format->text, b.format->text) == 0 : a.format == b.format);
}

/* The cells with a blank between each two, in `room` unless there is only one. Empty if any of them is missing. */
static STRING joined_cells(const ReadCells *reading, const Buffer *text, const uint8_t *record, U8 *room)
{
    STRING joined = {room, 0};
    for (size_t i = 0; i < reading->asked.field_count; i++) {
        STRING cell = without_blanks(span_text(record + reading->spans[i], text->data));
        if (means_missing(cell))
            return (STRING){0};
        if (reading->asked.field_count == 1)
            return cell;
        if (i && joined.length < MAX_JOINED_BYTES)
            room[joined.length++] = ' ';
        size_t kept = MIN(cell.length, MAX_JOINED_BYTES - joined.length);
        memcpy(room + joined.length, cell.bytes, kept);
        joined.length += kept;
    }
    return joined;
}

bool cell_reading_store(const ReadCells *reading, const Slot *slot, CellStyle cell_style, const Nulls *nulls,
                        const Buffer *text, uint8_t *record, Error *err)
{
    const CellReading *asked = &reading->asked;
    NumberStyle style = cell_style.numbers;
    TimeStyle times = {asked->format, cell_style.zone};
    U8 room[MAX_JOINED_BYTES];
    STRING cell = joined_cells(reading, text, record, room);
    const char *bytes = (const char *)cell.bytes;
    if (!cell.length)
        return true;
    NUMBER number;
    ParseResult result = asked->kind == READING_NUMBER    ? cell_parse_amount(style, bytes, cell.length, &number)
                         : asked->kind == READING_SECONDS ? cell_parse_elapsed(style, bytes, cell.length, &number)
                         : cell.length >= sizeof room
                             ? PARSE_SYNTAX
                             : cell_parse_local_time(times, bytes, cell.length, &number, record + reading->mark);
    if (result != PARSE_OK) {
        if (err && result == PARSE_SKIPPED_TIME)
            fail_skipped_time(times.zone, bytes, cell.length, err);
        else if (err)
            cell_explain_reading(asked, style, bytes, cell.length, result, err);
        return false;
    }
    if (asked->kind == READING_NUMBER && nulls->number_filter && is_null_number(number, nulls->set))
        return true;
    memcpy(record + slot->offset, &number, sizeof number);
    record[slot->presence] = true;
    return true;
}
