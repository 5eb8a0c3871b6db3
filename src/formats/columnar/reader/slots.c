/* Lays out the records of a columnar input. */
#include "formats/columnar/reader/reader.h"

#include "batch/column.h"
#include "formats/text/cell_advice.h"
#include "formats/text/cell_reading.h"

void columnar_clear_slots(ColumnarReader *reader)
{
    Reader *base = &reader->base;
    base->stride = base->span_count = base->spare_flag = reader->slot_count = reader->reading_count = 0;
    reader->first_slots = ARENA_NEW(reader->arena, size_t, reader->schema.column_count);
    reader->slot_of = arena_alloc(reader->arena, base->fields.leaf_count, sizeof *reader->slot_of);
}

static Slot new_slot(ColumnarReader *reader, ScalarType type)
{
    Slot slot = {
        .type = type, .size = type == TYPE_STRING ? sizeof(Span) : (uint32_t)type_size(type), .is_time = NO_FLAG};
    slot.offset = type == TYPE_STRING ? reader_add_span(&reader->base, reader->arena, false)
                                      : reader_add_room(&reader->base, slot.size);
    slot.presence = reader_add_flag(&reader->base);
    return slot;
}

Slot columnar_slot(Reader *self, size_t field, FieldUse use)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    const Leaf *leaf = &self->fields.leaves[field];
    SlotKind kind = use == USE_NULL_LEVEL                          ? SLOT_NULL_LEVEL
                    : use == USE_CATEGORY                          ? SLOT_CATEGORY
                    : use >= USE_CELL && !type_is_text(leaf->type) ? SLOT_CELL
                                                                   : SLOT_VALUE;
    const ScalarType types[] = {[SLOT_VALUE] = leaf->type == TYPE_CHAR ? TYPE_STRING : leaf->type,
                                [SLOT_CELL] = TYPE_STRING,
                                [SLOT_NULL_LEVEL] = TYPE_U8,
                                [SLOT_CATEGORY] = TYPE_U64};
    size_t *known = &reader->slot_of[field][kind], column = reader->stored[field].column;
    if (!*known) {
        FieldSlot added = {field, new_slot(reader, types[kind]), kind, reader->zone,
                           .next = reader->first_slots[column]};
        if (reader->zone && kind == SLOT_VALUE && leaf->unit > UNIT_D &&
            (!leaf->stored || column_has_clocks(leaf->stored->type)))
            added.mark = reader_add_local_time(reader->arena, self, field, added.slot, leaf->unit, reader->zone);
        *ARENA_PUSH(reader->arena, reader->slots, reader->slot_count) = added;
        *known = reader->first_slots[column] = reader->slot_count;
        if (reader->serves_writer)
            reader->cache->uses[column].writers = 1;
        else
            reader->cache->uses[column].has_slot = true;
    }
    return reader->slots[*known - 1].slot;
}

Slot columnar_reading_slot(Reader *self, CellReading asked)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    for (size_t i = 0; i < reader->reading_count; i++)
        if (cell_readings_agree(reader->readings[i].cells.asked, asked))
            return reader->readings[i].slot;
    uint32_t *spans = ARENA_NEW(reader->arena, uint32_t, asked.field_count);
    for (size_t i = 0; i < asked.field_count; i++)
        spans[i] = columnar_slot(self, asked.fields[i], USE_CELL).offset;
    ReadingSlot added = {{.asked = asked, .spans = spans}, new_slot(reader, TYPE_NUMBER)};
    if (reader->zone && asked.kind == READING_TIME)
        added.cells.mark =
            reader_add_local_time(reader->arena, self, asked.fields[0], added.slot, UNIT_NONE, reader->zone);
    *ARENA_PUSH(reader->arena, reader->readings, reader->reading_count) = added;
    return added.slot;
}

static bool put_text(STRING value, uint8_t *slot, Buffer *text, Error *err)
{
    memcpy(slot, &(Span){0, (U32)value.length}, sizeof(Span));
    return span_move(slot, value.bytes, text, err);
}

/* Stores text as the field's type, as a cell of CSV would be. */
bool columnar_put_parsed(const Leaf *leaf, const FieldSlot *used, STRING cell, uint8_t *record, Buffer *text,
                         Error *err)
{
    const char *bytes = (const char *)cell.bytes;
    uint8_t *out = record + used->slot.offset;
    record[used->slot.presence] = used->slot.type == TYPE_STRING || !cell_means_missing(bytes, cell.length);
    if (used->slot.type == TYPE_STRING)
        return (leaf->type != TYPE_CHAR || cell_fits_char(bytes, cell.length, leaf->size, err)) &&
               put_text(cell, out, text, err);
    if (!record[used->slot.presence])
        return true;
    if (leaf->unit)
        return cell_parse_timestamp((TimeStyle){.zone = used->zone}, bytes, cell.length, leaf->unit, out,
                                    used->mark ? record + used->mark : &(BOOL){0}, err);
    ParseResult result = cell_parse((NumberStyle){0}, leaf->type, bytes, cell.length, out);
    if (result != PARSE_OK)
        cell_explain((CellStyle){0}, leaf->type, bytes, cell.length, result, err);
    return result == PARSE_OK;
}

bool columnar_set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    const ColumnarReader *reader = (const ColumnarReader *)self;
    STRING cell = {(const U8 *)value, strlen(value)};
    for (SlotKind kind = SLOT_VALUE; cell.length && kind <= SLOT_CELL; kind++) {
        size_t known = reader->slot_of[field][kind];
        if (known &&
            !columnar_put_parsed(&self->fields.leaves[field], &reader->slots[known - 1], cell, record, text, err))
            return false;
    }
    for (size_t i = 0; i < reader->reading_count; i++)
        if (!buffer_reserve(text, 0, err) ||
            !cell_reading_store(&reader->readings[i].cells, &reader->readings[i].slot,
                                (CellStyle){.zone = reader->zone}, &(Nulls){0}, text, record, err))
            return false;
    return true;
}
