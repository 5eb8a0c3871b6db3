#include "engine/waiting/held_batch.h"

#include <sys/param.h>

enum { FILLED_AT_ONCE = 256 }; /* rows; their records stay in the first-level cache from field to field */

/* Gives `to` the contents of `from`. If both have the same kind of memory, they are exchanged and not copied. */
static bool move_bytes(Buffer *from, Buffer *to, Error *err)
{
    Buffer old = *to;
    to->size = old.size = 0;
    if (from->allocator != to->allocator)
        return buffer_append(to, from->data, from->size, err);
    *to = *from;
    *from = old;
    return true;
}

/* `known` is where the batch's text was when the results were computed. */
static bool fill_rows(HeldBatch *held, WorkerBatch *work, STRING known, size_t first, size_t count)
{
    const Handover *handover = work->job->handover;
    const size_t stride = handover->stride;
    uint8_t *records = held->records.data + first * stride;
    Column own = work->rows.tables[TABLE_RECORDS];
    for (size_t row = 0, size = work->job->reader->stride; row < count; row++)
        copy_short(records + row * stride, column_at(&own, first + row), size);
    for (const AddedField *field = handover->fields; field < handover->fields + handover->field_count; field++) {
        const ScalarType type = field->type;
        Column values = work->rows.tables[1 + field->output];
        values.base = column_at(&values, first) + field->element * type_size(type);
        values.size = field->count * type_size(type);
        if (type != TYPE_STRING)
            column_copy(&values, NULL, count, records + field->offset, stride);
        for (size_t i = 0; type == TYPE_STRING && i < field->count; i++, values.base += sizeof(STRING))
            if (!strings_to_spans(values, count, known, &work->batch.text, records + field->offset + i * sizeof(Span),
                                  stride, &work->error))
                return false;
    }
    if (handover->has_groups)
        column_copy(&(Column){work->grouped.ids.data, sizeof(U32), sizeof(U32), false},
                    numbers_in(&work->grouped.groups.of_row) + first, count, records + handover->group, stride);
    return true;
}

bool held_batch_fill(HeldBatch *held, WorkerBatch *work)
{
    Batch *batch = &work->batch;
    Error *err = &work->error;
    const STRING known = {batch->text.data, batch->text.size};
    const size_t rows = work->rows.count;
    held->positions.size = 0;
    if (!rows)
        return true;
    if (!buffer_reset(&held->records, rows * work->job->handover->stride, err))
        return false;
    for (size_t first = 0; first < rows; first += FILLED_AT_ONCE)
        if (!fill_rows(held, work, known, first, MIN(FILLED_AT_ONCE, rows - first)))
            return false;
    if (!move_bytes(&batch->text, &held->text, err) ||
        !buffer_append(&held->positions, work->positions.held.data, work->positions.held.size, err) ||
        !position_list_add(&held->positions, batch, 0, err))
        return false;
    held->rows = rows;
    held->group_count = work->job->grouping ? work->grouped.id_count : 1;
    return true;
}

bool held_batch_give(HeldBatch *held, size_t stride, size_t first, size_t end, Batch *batch, Error *err)
{
    size_t rows = end - first;
    if (!position_list_take(&held->positions, &rows, batch, err))
        return false;
    bool is_all = rows == held->rows;
    bool is_given = (is_all && !batch->lead ? move_bytes(&held->records, &batch->records, err)
                                            : buffer_reset(&batch->records, batch->lead, err) &&
                                                  buffer_append(&batch->records, held->records.data + first * stride,
                                                                rows * stride, err)) &&
                    (first + rows == held->rows ? move_bytes(&held->text, &batch->text, err)
                                                : buffer_append(&batch->text, held->text.data, held->text.size, err));
    batch->rows = is_given ? rows : 0;
    return is_given;
}

bool values_pack(const Wait *wait, const uint8_t *record, const uint8_t *text, Queue *packed, Error *err)
{
    if (!queue_extend(packed, wait->size, err))
        return false;
    if (!record) {
        memset(queue_last(packed, wait->size), 0, wait->size);
        return true;
    }
    memcpy(queue_last(packed, wait->size), record + wait->offset, wait->size);
    for (size_t i = 0; i < wait->span_count; i++) {
        Span span;
        memcpy(&span, record + wait->spans[i], sizeof span);
        if (span.length && !queue_append(packed, text + span.offset, span.length, err))
            return false;
    }
    return true;
}

bool values_unpack(const Wait *wait, const uint8_t **packed, uint8_t *record, Buffer *text, Error *err)
{
    memcpy(record + wait->offset, *packed, wait->size);
    *packed += wait->size;
    for (size_t i = 0; i < wait->span_count; i++) {
        Span *span = (Span *)(record + wait->spans[i]);
        span->offset = 0;
        if (!span_move((uint8_t *)span, *packed, text, err))
            return false;
        *packed += span->length;
    }
    return true;
}

void held_batch_free(HeldBatch *held)
{
    buffer_free(&held->records);
    buffer_free(&held->text);
    buffer_free(&held->positions);
}
