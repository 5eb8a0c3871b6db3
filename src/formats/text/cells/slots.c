#include "formats/text/cells/slots.h"

#include "formats/text/cell_reading.h"

static CellSlot new_value(CellSlots *slots, size_t column, FieldUse use)
{
    static const ScalarType untyped_as[USE_COUNT] = {
        [USE_NUMBER] = TYPE_NUMBER,  [USE_NUMBER_IF_ANY] = TYPE_NUMBER, [USE_BITS] = TYPE_I64,
        [USE_TEXT] = TYPE_STRING,    [USE_PRESENCE] = TYPE_BOOL,        [USE_CELL] = TYPE_STRING,
        [USE_VERBATIM] = TYPE_STRING};
    ScalarType type = slots->reader->fields.leaves[column].type;
    type = type == TYPE_NUMBER || use >= USE_CELL ? untyped_as[use] : type_is_text(type) ? TYPE_STRING : type;
    Slot slot = {.type = type, .size = type == TYPE_STRING ? sizeof(Span) : (uint32_t)type_size(type)};
    slot.offset = type == TYPE_STRING ? reader_add_span(slots->reader, slots->arena, false)
                                      : reader_add_room(slots->reader, slot.size);
    slot.presence = use == USE_VERBATIM ? NO_FLAG : reader_add_flag(slots->reader);
    slot.is_time = NO_FLAG;
    return (CellSlot){column, use, true, type == TYPE_NUMBER && use == USE_NUMBER, .slot = slot};
}

Slot cell_slots_add(CellSlots *slots, size_t column, FieldUse use)
{
    bool is_untyped = slots->reader->fields.leaves[column].type == TYPE_NUMBER;
    bool may_be_compared = use == USE_TEXT;
    use = is_untyped && use == USE_CELL ? USE_TEXT : use;
    FieldUse shared = use >= USE_CELL || (is_untyped && use > USE_NUMBER_OR_TIME) ? use : USE_NUMBER;
    size_t *known = &slots->value_of[column][shared];
    if (!*known) {
        CellSlot added = new_value(slots, column, shared);
        *ARENA_PUSH(slots->arena, slots->values, slots->count) = added;
        *known = slots->count;
    }
    CellSlot *value = &slots->values[*known - 1];
    value->takes_numbers &= !is_untyped || use != USE_TIME;
    value->takes_times &= use != USE_NUMBER;
    value->is_compared |= may_be_compared && value->slot.type == TYPE_STRING;
    slots->compares_text |= value->is_compared;
    if (is_untyped && use == USE_NUMBER_OR_TIME && value->slot.is_time == NO_FLAG)
        value->slot.is_time = reader_add_flag(slots->reader);
    TimeUnit unit = shared == USE_NUMBER ? slots->reader->fields.leaves[column].unit : UNIT_NONE;
    if (slots->style.zone && !value->mark && (value->takes_times || unit > UNIT_D))
        value->mark = reader_add_local_time(slots->arena, slots->reader, column, value->slot, unit, slots->style.zone);
    return value->slot;
}

Slot cell_slots_add_reading(CellSlots *slots, CellReading asked)
{
    for (const CellSlot *value = slots->values; value < slots->values + slots->count; value++)
        if (value->reading && cell_readings_agree(value->reading->asked, asked))
            return value->slot;
    uint32_t *spans = ARENA_NEW(slots->arena, uint32_t, asked.field_count);
    for (size_t i = 0; i < asked.field_count; i++)
        spans[i] = cell_slots_add(slots, asked.fields[i], USE_CELL).offset;
    ReadCells *reading = ARENA_NEW(slots->arena, ReadCells, 1);
    *reading = (ReadCells){.asked = asked, .spans = spans};
    Slot added = {.type = TYPE_NUMBER,
                  .offset = reader_add_room(slots->reader, sizeof(NUMBER)),
                  .size = sizeof(NUMBER),
                  .is_time = NO_FLAG};
    added.presence = reader_add_flag(slots->reader);
    *ARENA_PUSH(slots->arena, slots->values, slots->count) =
        (CellSlot){.column = asked.fields[0], .takes_numbers = true, .slot = added, .reading = reading};
    if (slots->style.zone && asked.kind == READING_TIME)
        reading->mark =
            reader_add_local_time(slots->arena, slots->reader, asked.fields[0], added, UNIT_NONE, slots->style.zone);
    return added;
}

static bool plain_numbers_count(const TextOptions *options, const TimeFormat *times)
{
    return !(times && times->number_length) &&
           (options->quote == MARK_NONE || !strchr("0123456789+-.,", options->quote));
}

bool cell_slots_open(CellSlots *slots, Arena *arena, Reader *reader, const InputRequest *request, Error *err)
{
    const TextOptions *options = &request->text;
    *slots = (CellSlots){.reader = reader,
                         .arena = arena,
                         .style = {.numbers = options->style, .zone = request->zone},
                         .uses_vbmi2 = options->uses_vbmi2,
                         .nulls = nulls_make(arena, options->nulls, options->style)};
    if (options->time_format && !time_format_make(arena, options->time_format, &slots->style.times, err))
        return false;
    slots->plain_numbers_count = plain_numbers_count(options, slots->style.times);
    return true;
}

void cell_slots_take_fields(CellSlots *slots)
{
    slots->value_of = arena_alloc(slots->arena, slots->reader->fields.leaf_count, sizeof *slots->value_of);
}
