#include "formats/join/added_rows.h"

#include "batch/column.h"
#include "formats/text/quoting.h"

typedef struct CellRange {
    const SlotCopy *copy;
    Dialect dialect;
    bool has_value;     /* FIELD is among its cells */
    Span before, after; /* in `around` */
} CellRange;

static size_t field_at(const SlotCopy *copy, size_t index)
{
    return copy->read_fields ? copy->read_fields[index] : copy->field + index;
}

static void add_range(AddedRows *added, const SlotCopy *copy, bool has_value)
{
    const JoinInput *input = added->joiner->inputs;
    *ARENA_PUSH(added->joiner->arena, added->ranges, added->range_count) =
        (CellRange){copy, input_cell_dialect(input, copy->field), .has_value = has_value};
    for (size_t field = copy->field; field < copy->field + copy->field_count; field++)
        if (added->is_key[field])
            added->key_cells[field] = input->reader->slot(input->reader, field, USE_VERBATIM).offset;
}

void added_rows_start(AddedRows *added)
{
    Arena *arena = added->joiner->arena;
    const JoinInput *input = added->joiner->inputs;
    Reader *reader = input->reader;
    added->key_cells = ARENA_NEW(arena, uint32_t, reader->fields.leaf_count);
    for (const SlotCopy *copy = input->copies; copy < input->copies + input->copy_count; copy++) {
        size_t keys = 0;
        bool has_value = false;
        for (size_t i = 0; i < copy->field_count; i++) {
            keys += added->is_key[field_at(copy, i)];
            has_value |= field_at(copy, i) == added->field;
        }
        /* An added row has no bytes of its own, no null struct, and for FIELD no place in a dictionary. */
        if (!copy->field_count || copy->use == USE_NULL_LEVEL || (copy->use == USE_CATEGORY && !keys))
            continue;
        if (keys == copy->field_count)
            *ARENA_PUSH(arena, added->shared, added->shared_count) = copy;
        else if (copy->use == USE_VERBATIM && copy_is_span(copy) && (keys || has_value))
            add_range(added, copy, has_value);
        else if (has_value && copy->field_count == 1)
            *ARENA_PUSH(arena, added->own, added->own_count) = copy;
        added->has_text |= has_value && copy_is_span(copy);
    }
    bool is_untyped = leaf_is_untyped(&reader->fields.leaves[added->field]);
    added->value_cell = added->has_text && (is_untyped || file_reader_of(reader, added->field)->reading_slot)
                            ? reader->slot(reader, added->field, is_untyped ? USE_TEXT : USE_CELL).offset
                            : NO_FLAG;
}

/* Makes the text of the range that is the same throughout a gap. */
static bool start_range(AddedRows *added, CellRange *range, const uint8_t *neighbour, const uint8_t *text, Error *err)
{
    Buffer *around = &added->around;
    Span *part = &range->before;
    range->before = range->after = (Span){(U32)around->size, 0};
    for (size_t field = range->copy->field; field < range->copy->field + range->copy->field_count; field++) {
        STRING cell = added->is_key[field] ? span_text(neighbour + added->key_cells[field], text) : (STRING){0};
        if (!buffer_reserve(around, cell.length + sizeof "\"\"", err))
            return false;
        char *start = (char *)around->data + around->size, *end = start;
        if (field != range->copy->field)
            *end++ = (char)range->dialect.separator;
        if (field != added->field)
            end = cell.length ? mempcpy(end, cell.bytes, cell.length) : put_cell_value(&range->dialect, end, "", 0);
        around->size += (size_t)(end - start);
        part->length += (U32)(end - start);
        if (field == added->field)
            *(part = &range->after) = (Span){(U32)around->size, 0};
    }
    return true;
}

static bool put_range(const AddedRows *added, const CellRange *range, STRING value, uint8_t *record, Buffer *text,
                      Error *err)
{
    if (!buffer_reserve(text, range->before.length + 2 * value.length + 2 + range->after.length, err))
        return false;
    char *start = (char *)text->data + text->size,
         *end = mempcpy(start, added->around.data + range->before.offset, range->before.length);
    if (range->has_value)
        end = put_cell_value(&range->dialect, end, (const char *)value.bytes, value.length);
    end = mempcpy(end, added->around.data + range->after.offset, range->after.length);
    memcpy(record + range->copy->to, &(Span){(U32)text->size, (U32)(end - start)}, sizeof(Span));
    text->size += (size_t)(end - start);
    return true;
}

/* Stores the value in a slot of a declared type, or of USE_BITS. */
static bool put_typed(const SlotCopy *copy, TimeUnit unit, NUMBER value, uint8_t *slot, Error *err)
{
    U64 bits = 0;
    char text[VALUE_TEXT_MAX];
    if (unit)
        bits = (U64)time_in_unit(value, unit);
    else if (copy->type == TYPE_F64)
        bits = f64_bits(number_to_f64(value));
    else if (type_is_integer(copy->type) && !value.tag)
        bits = value.bits; /* it lies between two values of the type */
    else if (parse_value(copy->type, text, (size_t)(print_value(text, TYPE_NUMBER, &value) - text), &bits) != PARSE_OK)
        return fail(err, ERROR_DATA, "--every would add %s before this record, but the command needs an integer",
                    value_text(TYPE_NUMBER, &value).text);
    column_copy(&(Column){(const uint8_t *)&bits, 0, copy->size, copy->big_endian}, NULL, 1, slot, copy->size);
    return true;
}

static bool put_own(const AddedRows *added, const SlotCopy *copy, NUMBER value, bool is_time, STRING spelt,
                    uint8_t *record, Buffer *text, Error *err)
{
    uint8_t *slot = record + copy->to;
    if (is_time && copy->use == USE_NUMBER_IF_ANY && !added->spelling.unit)
        return true;
    if (copy->part != PART_VALUE) {
        *slot = copy->part == PART_PRESENCE || is_time;
    } else if (copy->type == TYPE_NUMBER) {
        memcpy(slot, &value, sizeof value);
    } else if (copy->type == TYPE_STRING) {
        memcpy(slot, &(Span){(U32)text->size, (U32)spelt.length}, sizeof(Span));
        return buffer_append(text, spelt.bytes, spelt.length, err);
    } else if (copy->type != TYPE_BOOL) { /* that of USE_PRESENCE is true only for NaN */
        return put_typed(copy, added->spelling.unit, value, slot, err);
    }
    return true;
}

static bool put_shared(const AddedRows *added, const uint8_t *neighbour, const uint8_t *neighbour_text, uint8_t *record,
                       Buffer *text, Error *err)
{
    for (size_t i = 0; i < added->shared_count; i++) {
        const SlotCopy *copy = added->shared[i];
        memcpy(record + copy->to, neighbour + copy->from, copy->size);
        if (copy_is_span(copy) && !span_move(record + copy->to, neighbour_text, text, err))
            return false;
    }
    return true;
}

bool added_rows_fill(AddedRows *added, const AddedRow *rows, size_t count, bool are_times, Batch *batch, size_t *done,
                     Error *err)
{
    const JoinInput *input = added->joiner->inputs;
    const Batch *piece = &input->piece->batch;
    TimeShape shape = time_shape_of((STRING){0});
    bool ok = true;
    for (*done = 0; *done < count; ++*done) {
        const AddedRow *row = &rows[*done];
        const uint8_t *neighbour = piece->records.data + row->neighbour * input->reader->stride;
        uint8_t *record = batch->records.data + batch->lead + row->row * added->joiner->base.stride;
        if (row == rows || row->neighbour != row[-1].neighbour) {
            added->around.size = 0;
            for (size_t i = 0; ok && i < added->range_count; i++)
                ok = start_range(added, &added->ranges[i], neighbour, piece->text.data, err);
            if (are_times && added->value_cell != NO_FLAG)
                shape = time_shape_of(span_text(neighbour + added->value_cell, piece->text.data));
        }
        char room[SPELLING_MAX], *end = !added->has_text ? room
                                        : are_times      ? spell_time(&added->spelling, shape, row->value, room)
                                                         : spell_number(&added->spelling, row->value, room);
        STRING spelt = {(const U8 *)room, (U64)(end - room)};
        ok = ok && put_shared(added, neighbour, piece->text.data, record, &batch->text, err);
        for (size_t i = 0; ok && i < added->own_count; i++)
            ok = put_own(added, added->own[i], row->value, are_times, spelt, record, &batch->text, err);
        for (size_t i = 0; ok && i < added->range_count; i++)
            ok = put_range(added, &added->ranges[i], spelt, record, &batch->text, err);
        if (!ok)
            return false;
    }
    return true;
}
