#include "engine/halo.h"

#include <sys/param.h>

enum { RECORDS_ALIGN = 64 };

/* Points `count` records at copies of their text, made at the end of `to`. */
static bool move_text(const Reader *reader, uint8_t *records, size_t count, bool for_output, const uint8_t *from,
                      Buffer *to, Error *err)
{
    for (size_t i = 0; i < reader->span_count; i++) {
        for (size_t record = 0; record < count; record++) {
            uint8_t *slot = records + record * reader->stride + reader->spans[i].offset;
            Span span;
            memcpy(&span, slot, sizeof span);
            if (reader->spans[i].for_output && !for_output)
                span.length = 0;
            if (to->size + span.length > UINT32_MAX)
                return fail(err, ERROR_DATA, "the rows within --lag hold more than 4 GiB of text");
            if (span.length && !buffer_append(to, from + span.offset, span.length, err))
                return false;
            span.offset = span.length ? (U32)(to->size - span.length) : 0;
            memcpy(slot, &span, sizeof span);
        }
    }
    return true;
}

static bool append_given(const Reader *reader, GivenRecord given, Buffer *records, Buffer *text, Error *err)
{
    return buffer_append(records, given.record, reader->stride, err) &&
           move_text(reader, records->data + records->size - reader->stride, 1, false, given.text, text, err);
}

bool halo_open(Halo *halo, const Job *job, Error *err)
{
    *halo = (Halo){.job = job, .held = job->before.record != NULL};
    return !halo->held || append_given(job->reader, job->before, &halo->records, &halo->text, err);
}

/* The lead stays with the worker, so later batches are decoded into the right place. */
static bool widen_lead(Batch *batch, size_t lead, Error *err)
{
    Buffer *records = &batch->records;
    if (!buffer_reserve(records, lead - batch->lead, err))
        return false;
    memmove(records->data + lead, records->data + batch->lead, records->size - batch->lead);
    records->size += lead - batch->lead;
    batch->lead = lead;
    return true;
}

Place halo_place(const Buffer *places, const Batch *batch, size_t row)
{
    size_t earlier = places->size / sizeof(Place);
    return row < earlier ? ((const Place *)places->data)[row] : batch_place(batch, row - earlier);
}

/* `ready` rows of the window have been read, from its first on. */
static bool hold(Halo *halo, const Batch *batch, const Window *window, size_t ready, const Buffer *places, Error *err)
{
    const Reader *reader = halo->job->reader;
    size_t stride = reader->stride, waiting = ready - window->count, end = window->first + ready;
    halo->held = MIN(end, waiting + halo->job->program->reach_before);
    halo->records.size = halo->text.size = halo->places.size = 0;
    for (size_t row = window->count; row < ready; row++) {
        Place place = halo_place(places, batch, row);
        if (!buffer_append(&halo->places, &place, sizeof place, err))
            return false;
    }
    size_t done = halo->held - waiting;
    return buffer_append(&halo->records, window->records + (end - halo->held) * stride, halo->held * stride, err) &&
           move_text(reader, halo->records.data, done, false, window->text, &halo->text, err) &&
           move_text(reader, halo->records.data + done * stride, waiting, true, window->text, &halo->text, err);
}

bool halo_pass(Halo *halo, Batch *batch, Window *window, Buffer *places, Error *err)
{
    const Job *job = halo->job;
    const Reader *reader = job->reader;
    size_t held_bytes = halo->records.size, waiting = halo->places.size / sizeof(Place), ready = waiting + batch->rows;
    bool has_after = batch->last && job->after.record;
    batch->records.size = batch->lead + batch->rows * reader->stride;
    places->size = 0;
    if ((held_bytes > batch->lead && !widen_lead(batch, roundup(held_bytes, RECORDS_ALIGN), err)) ||
        (has_after && !append_given(reader, job->after, &batch->records, &batch->text, err)) ||
        !buffer_append(places, halo->places.data, halo->places.size, err))
        return false;
    uint8_t *records = batch->records.data + batch->lead - held_bytes;
    if (held_bytes)
        memcpy(records, halo->records.data, held_bytes);
    if (!move_text(reader, records, halo->held, true, halo->text.data, &batch->text, err))
        return false;
    *window = (Window){.records = records,
                       .total = halo->held + batch->rows + has_after,
                       .first = halo->held - waiting,
                       .count = batch->last ? ready : ready - MIN(ready, job->program->reach_after),
                       .first_row = halo->rows_computed,
                       .text = batch->text.data,
                       .text_size = batch->text.size};
    halo->rows_read += batch->rows;
    halo->rows_computed += window->count;
    return batch->last || hold(halo, batch, window, ready, places, err);
}

void halo_close(Halo *halo)
{
    buffer_free(&halo->records);
    buffer_free(&halo->text);
    buffer_free(&halo->places);
}
