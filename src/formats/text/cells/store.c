#include "formats/text/cells/store.h"

#include "formats/text/cell_advice.h"
#include "formats/text/cell_reading.h"
#include "formats/text/quoting.h"
#include "kernels/text/cell_text.h"

/* Stores a cell that is no number of its type, as `result` says: it may be a time or missing. Else it fails. */
static bool store_other(const CellSlot *value, CellStyle style, STRING cell, ParseResult result, uint8_t *record,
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

static bool store_value(const CellSlots *slots, const CellSlot *value, CellStyle style, const Buffer *text, Span cell,
                        uint8_t *record, Error *err)
{
    STRING content = {text->data + cell.offset, cell.length};
    const char *bytes = (const char *)content.bytes;
    const Leaf *column = &slots->reader->fields.leaves[value->column];
    const Slot *slot = &value->slot;
    uint8_t *parsed = record + slot->offset;
    if (!cell.length)
        return true;
    if (slot->type == TYPE_STRING) {
        memcpy(parsed, &cell, sizeof cell);
        record[slot->presence] = true;
        return column->type != TYPE_CHAR || cell_fits_char(bytes, cell.length, column->size, err);
    }
    if (nulls_have_value(&slots->nulls, style.numbers, content))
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
    bool refuses_codes = cell_refuses_codes(slots, value),
         is_rounded = (refuses_codes || value->use == USE_NUMBER_IF_ANY) && number->tag == NUMBER_FLOAT &&
                      is_written_as_integer(without_blanks(content));
    if (refuses_codes && (is_rounded || has_leading_zero(content))) {
        memset(parsed, 0, slot->size);
        return err && fail(err, ERROR_DATA, "%s would lose %s as a number", excerpt(bytes, cell.length).text,
                           is_rounded ? "digits" : "its leading zeros");
    }
    if (is_rounded)
        number->tag = NUMBER_LOST;
    record[slot->presence] = true;
    return true;
}

bool cell_store(const CellSlots *slots, const CellSlot *value, const Buffer *text, Span cell, uint8_t *record,
                Error *err)
{
    return value->reading
               ? cell_reading_store(value->reading, &value->slot, slots->style, &slots->nulls, text, record, err)
               : store_value(slots, value, slots->style, text, cell, record, err);
}

void cell_add_text_advice(const CellSlots *slots, const CellSlot *value, Error *err)
{
    const char *advice = slots->reader->text_advice ? slots->reader->text_advice[value->column] : NULL;
    if (advice && value->takes_numbers && value->takes_times)
        error_append(err, "%s", advice);
}

const char *cell_expected(const CellSlots *slots, const CellSlot *value, const Buffer *text, Span cell)
{
    static const char *const readings[] = {
        [READING_NUMBER] = "a number", [READING_SECONDS] = "an elapsed time", [READING_TIME] = "a time"};
    if (value->reading)
        return readings[value->reading->asked.kind];
    const Leaf *column = &slots->reader->fields.leaves[value->column];
    if (value->mark && cell_parse_local_time(cell_time_style(slots->style), (const char *)text->data + cell.offset,
                                             cell.length, &(NUMBER){0}, &(BOOL){0}) == PARSE_SKIPPED_TIME)
        return "a local time, since the clocks skipped it";
    if (cell_refuses_codes(slots, value) &&
        cell_parse(slots->style.numbers, TYPE_NUMBER, (const char *)text->data + cell.offset, cell.length,
                   &(NUMBER){0}) == PARSE_OK)
        return "a number without a change";
    if (column->type == TYPE_NUMBER && value->slot.type == TYPE_NUMBER)
        return value->takes_numbers ? "a number" : "a time";
    return column->unit ? "a timestamp" : column->type == TYPE_CHAR ? "char of that size" : type_name(value->slot.type);
}

/* Writes `value` as the output would have it, at the end of `text`. */
static bool set_verbatim(const CellSlots *slots, const Dialect *output, const char *value, uint8_t *slot, Buffer *text,
                         Error *err)
{
    size_t length = strlen(value);
    char *rendered = arena_copy(slots->arena, value, length), *point = strchr(rendered, '.');
    if (point && slots->style.numbers.decimal_comma &&
        parse_value(TYPE_NUMBER, value, length, &(NUMBER){0}) == PARSE_OK)
        *point = ',';
    if (!buffer_reserve(text, 2 * length + 2, err))
        return false;
    char *start = (char *)text->data + text->size;
    Span cell = {(U32)text->size, (U32)(put_cell_value(output, start, rendered, length) - start)};
    text->size += cell.length;
    memcpy(slot, &cell, sizeof cell);
    return true;
}

/* On the command line numbers are plain, and a time may be in ISO 8601 whatever the cells' format. */
static CellStyle argument_style(const CellSlots *slots, const char *value)
{
    NUMBER seconds;
    bool is_iso = cell_parse_time_in(slots->style.times, value, strlen(value), &seconds) == PARSE_SYNTAX &&
                  cell_parse_time_in(NULL, value, strlen(value), &seconds) != PARSE_SYNTAX;
    return (CellStyle){.times = is_iso ? NULL : slots->style.times, .zone = slots->style.zone};
}

bool cell_slots_set_field(const CellSlots *slots, const Dialect *output, size_t column, const char *value,
                          uint8_t *record, Buffer *text, Error *err)
{
    Span cell = {(U32)text->size, (U32)strlen(value)};
    if (!buffer_append(text, value, cell.length, err))
        return false;
    if (is_null_text((STRING){text->data + cell.offset, cell.length}, slots->nulls.set))
        cell.length = 0;
    for (FieldUse use = 0; use < USE_COUNT; use++) {
        const CellSlot *used = cell_slots_find(slots, column, use);
        if (!used)
            continue;
        if (use == USE_VERBATIM ? !set_verbatim(slots, output, value, record + used->slot.offset, text, err)
                                : !store_value(slots, used, argument_style(slots, value), text, cell, record, err))
            return false;
    }
    for (const CellSlot *used = slots->values; used < slots->values + slots->count; used++)
        if (used->reading && !cell_reading_store(used->reading, &used->slot, (CellStyle){.zone = slots->style.zone},
                                                 &slots->nulls, text, record, err))
            return false;
    return true;
}
