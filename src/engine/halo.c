#include "engine/halo.h"

#include <sys/param.h>

enum { RECORDS_ALIGN = 64, LONG_HALO_ROWS = 1024 };

/* Copies the text of `count` records from `from` to the end of `to`, and points their Spans at the copies. Text that
 * only the writer needs is dropped unless `for_output` is set. */
static bool move_text(const Reader *reader, uint8_t *records, size_t count, bool for_output, const uint8_t *from,
                      Buffer *to, Error *err)
{
    for (size_t i = 0; i < reader->span_count; i++) {
        for (size_t record = 0; record < count; record++) {
            uint8_t *slot = records + record * reader->stride + reader->spans[i].offset;
            if (reader->spans[i].for_output && !for_output)
                memset(slot, 0, sizeof(Span));
            if (!span_move(slot, from, to, err))
                return false;
        }
    }
    return true;
}

static bool append_after(const Job *job, Batch *batch, Error *err)
{
    size_t start = batch->records.size;
    return buffer_append(&batch->records, job->after.record, job->reader->stride, err) &&
           move_text(job->reader, batch->records.data + start, 1, false, job->after.text, &batch->text, err);
}

/* Makes more room for the halo before the batch's records. The worker keeps the wider lead, so its later batches need
 * no move. */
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

static size_t halo_rows(const Halo *halo)
{
    return halo->job->program->reach_before + halo->job->program->reach_after;
}

bool halo_is_long(const Halo *halo)
{
    return halo_rows(halo) > LONG_HALO_ROWS && !halo->job->reader->limits.batch_rows;
}

/* Whether too few rows are ready to be worth the copy of a long halo. */
static bool wants_more(const Halo *halo, const Batch *batch)
{
    size_t ready = halo->rows_read - halo->rows_computed + batch->rows;
    return !batch->last && ready < halo->job->program->reach_after + halo_rows(halo);
}

/* Whether a slice would have no row to compute. A long row spans many batches with no rows, and making a slice of each
 * would copy the halo's text each time. */
static bool adds_nothing(const Halo *halo, const Batch *batch)
{
    return !batch->rows && !batch->last && halo->rows_read - halo->rows_computed <= halo->job->program->reach_after;
}

size_t halo_lead(const Job *job)
{
    size_t rows = MIN(job->program->reach_before + job->program->reach_after, LONG_HALO_ROWS);
    return roundup(rows * job->reader->stride, RECORDS_ALIGN);
}

size_t halo_rows_wanted(const Program *program)
{
    return 2 * (program->reach_before + program->reach_after) + 1;
}

/* Adds copies of `count` records to the halo. `waiting` records are still to be computed and written. */
static bool take(Halo *halo, const uint8_t *records, size_t count, bool waiting, const uint8_t *text, Error *err)
{
    const Reader *reader = halo->job->reader;
    size_t start = halo->records.size;
    halo->held += count;
    return buffer_append(&halo->records, records, count * reader->stride, err) &&
           move_text(reader, halo->records.data + start, count, waiting, text, &halo->text, err);
}

/* Adds all the batch's rows to the halo, to wait for a later slice. */
static bool gather(Halo *halo, const Batch *batch, Error *err)
{
    halo->rows_read += batch->rows;
    return take(halo, batch->mapped ? batch->mapped : batch->records.data + batch->lead, batch->rows, true,
                batch->text.data, err) &&
           position_list_add(&halo->positions, batch, 0, err);
}

/* Refills the halo from the end of the slice: the neighbours that later rows look back at, then the rows that wait. */
static bool hold(Halo *halo, const Batch *batch, const Slice *slice, Error *err)
{
    size_t stride = halo->job->reader->stride, next = slice->first + slice->count;
    size_t done = MIN(next, halo->job->program->reach_before);
    halo->held = halo->records.size = halo->text.size = 0;
    return take(halo, slice->records + (next - done) * stride, done, false, slice->text, err) &&
           take(halo, slice->records + next * stride, slice->total - next, true, slice->text, err) &&
           position_list_add(&halo->positions, batch, position_list_drop(&halo->positions, slice->count), err);
}

/* A part's leading rows may be only neighbours. Moves the slice's start past them, and returns how many there were. */
static size_t drop_neighbours(const PartRange *part_range, Slice *slice)
{
    size_t dropped = MIN(slice->count, part_range->first_computed - MIN(part_range->first_computed, slice->first_row));
    slice->first += dropped;
    slice->first_row += dropped;
    slice->count -= dropped;
    return dropped;
}

bool halo_open(Halo *halo, const Job *job, Error *err)
{
    *halo = (Halo){.job = job, .rows_read = job->part_range.first_read, .rows_computed = job->part_range.first_read};
    return !job->before.record || take(halo, job->before.record, 1, false, job->before.text, err);
}

/* Puts the held records before the batch's own, and returns the first of them, or NULL. In a mapped file they are
 * usually there already. */
static const uint8_t *join_records(const Halo *halo, Batch *batch, bool has_after, Error *err)
{
    const Reader *reader = halo->job->reader;
    size_t held_bytes = halo->records.size, own_bytes = batch->rows * reader->stride;
    if (batch->mapped && !has_after && held_bytes <= batch->lead &&
        (!held_bytes || memcmp(batch->mapped - held_bytes, halo->records.data, held_bytes) == 0))
        return batch->mapped - held_bytes;
    if (batch->mapped && !buffer_append(&batch->records, batch->mapped, own_bytes, err))
        return NULL;
    batch->records.size = batch->lead + own_bytes;
    if ((held_bytes > batch->lead && !widen_lead(batch, roundup(held_bytes, RECORDS_ALIGN), err)) ||
        (has_after && !append_after(halo->job, batch, err)))
        return NULL;
    uint8_t *records = batch->records.data + batch->lead - held_bytes;
    if (held_bytes)
        memcpy(records, halo->records.data, held_bytes);
    return move_text(reader, records, halo->held, true, halo->text.data, &batch->text, err) ? records : NULL;
}

/* Makes the slice of the held records and the batch's own, and holds what the next batch needs. */
static bool make_slice(Halo *halo, Batch *batch, Slice *slice, RowPositions *positions, Error *err)
{
    const Job *job = halo->job;
    size_t waiting = halo->rows_read - halo->rows_computed, ready = waiting + batch->rows;
    bool has_after = batch->last && job->after.record;
    const uint8_t *records = join_records(halo, batch, has_after, err);
    positions->held.size = 0;
    if (!records || !buffer_append(&positions->held, halo->positions.data, halo->positions.size, err))
        return false;
    *slice =
        (Slice){.records = records,
                .total = halo->held + batch->rows + has_after,
                .first = halo->held - waiting,
                .count = ready - MIN(ready, batch->last ? job->part_range.neighbours_after : job->program->reach_after),
                .first_row = halo->rows_computed,
                .text = batch->text.data,
                .text_size = batch->text.size,
                .ends_input = batch->last,
                .parsed_first = halo->held};
    halo->rows_read += batch->rows;
    halo->rows_computed += slice->count;
    bool is_held = batch->last || hold(halo, batch, slice, err);
    positions->dropped = drop_neighbours(&job->part_range, slice);
    return is_held;
}

static void apply_limit(const Halo *halo, Batch *batch, Error *err)
{
    uint64_t room = halo->job->reader->limits.limit - halo->rows_read;
    if (batch->rows >= room && (batch->rows || halo->rows_read)) {
        batch->rows = room;
        batch->last = true;
        err->kind = ERROR_NONE; /* any error lies past the limit */
    }
}

bool halo_pass(Halo *halo, Batch *batch, bool may_wait, Slice *slice, RowPositions *positions, Error *err)
{
    if (halo->input_ended) {
        err->kind = ERROR_NONE;
        return false;
    }
    apply_limit(halo, batch, err);
    batch->last &= !err->kind;
    bool gathers = !err->kind && (adds_nothing(halo, batch) || (may_wait && wants_more(halo, batch)));
    bool passed = (batch->rows || buffer_reset(&batch->records, batch->lead, err)) &&
                  (gathers ? gather(halo, batch, err) : make_slice(halo, batch, slice, positions, err));
    positions->before = halo->last_computed;
    if (passed && !gathers && slice->count)
        halo->last_computed = row_positions_find(positions, batch, (int64_t)slice->count - 1);
    halo->input_ended = batch->last || err->kind;
    return passed && !gathers;
}

void halo_close(Halo *halo)
{
    buffer_free(&halo->records);
    buffer_free(&halo->text);
    buffer_free(&halo->positions);
}
