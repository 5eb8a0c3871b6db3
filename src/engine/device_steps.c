#include "engine/device_steps.h"

#include "engine/halo.h"
#include "program/device.h"

#include <sys/param.h>

/* Copies to the batch its unfetched rows from `first` on. */
static bool fetch_rows_from(WorkerBatch *work, size_t first)
{
    Runner *runner = work->results.runner;
    Batch *batch = &work->batch;
    size_t end = MIN(work->device.unfetched_rows, batch->rows);
    work->device.unfetched_rows = MIN(first, end);
    return first >= end || runner->device->fetch_rows(runner, first, end, batch->records.data + batch->lead,
                                                      (uint32_t *)batch->lines.data, &work->error);
}

/* Copies to the batch its absent text from offset `first` on. */
static bool fetch_text_from(WorkerBatch *work, size_t first)
{
    Runner *runner = work->results.runner;
    Batch *batch = &work->batch;
    size_t end = batch->absent;
    batch->absent = MIN(first, end);
    return first >= end || runner->device->fetch_text(runner, first, end, batch->text.data, &work->error);
}

/* The lowest offset in the text that the batch's rows from `first` on point to. */
static size_t start_of_text(const WorkerBatch *work, size_t first)
{
    const Reader *reader = work->job->reader;
    const Batch *batch = &work->batch;
    size_t start = batch->absent;
    for (size_t row = first; start && row < batch->rows; row++) {
        for (size_t i = 0; i < reader->span_count; i++) {
            Span span;
            memcpy(&span, batch->records.data + batch->lead + row * reader->stride + reader->spans[i].offset,
                   sizeof span);
            start = span.length ? MIN(start, span.offset) : start;
        }
    }
    return start;
}

bool device_fetch_records(WorkerBatch *work)
{
    return fetch_rows_from(work, 0) && fetch_text_from(work, 0);
}

typedef struct {
    TextFeed base;
    WorkerBatch *work;
} FileFeed;

static bool read_piece(TextFeed *self, size_t offset, size_t size, uint8_t *out, Error *err)
{
    WorkerBatch *work = ((FileFeed *)self)->work;
    Batch *batch = &work->batch;
    size_t kept = MAX(offset, batch->absent), end = offset + size;
    /* Workers that started together would also end together, and the bus would idle while all their kernels ran. So the
     * next chunk waits for up to 1/threads of this one. A longer wait would keep some workers from reading. */
    if (end > batch->unread.size / work->backend->threads)
        feed_turn_end(&work->feed_turn);
    if (!source_read_range(&work->job->reader->source, batch->start.file, batch->unread.fd,
                           batch->unread.offset + offset, size, out, err))
        return false;
    if (kept < end)
        memcpy(batch->text.data + kept, out + (kept - offset), end - kept);
    return true;
}

static bool parse(WorkerBatch *work, TextFeed *feed)
{
    Batch *batch = &work->batch;
    if (!results_open_runner(&work->results, work->backend, &work->error) || !batch->text.size)
        return false;
    Runner *runner = work->results.runner;
    return runner->device->parse(runner, batch->start.file, (STRING){batch->text.data, batch->text.size}, feed,
                                 &work->device.parsed, &work->error) &&
           !work->device.parsed.declined;
}

bool device_read(WorkerBatch *work)
{
    enum { KEPT_BYTES = 16 << 10 }; /* for the host: usually enough for the rows of the halo */
    Batch *batch = &work->batch;
    size_t size = batch->unread.size;
    if (!work->feed_turn.turns || size <= KEPT_BYTES)
        return false;
    batch->absent = size - KEPT_BYTES;
    if (buffer_reset(&batch->text, size, &work->error) && parse(work, &(FileFeed){{read_piece}, work}.base)) {
        batch->raw.whole = size;
        batch->raw.lines = work->device.parsed.lines;
        return true;
    }
    batch->absent = 0;
    if (work->error.kind)
        source_close_range(&work->job->reader->source, batch->unread.fd, batch->unread.offset, size);
    return work->error.kind;
}

bool device_parse(WorkerBatch *work)
{
    const Job *job = work->job;
    Batch *batch = &work->batch;
    Error *err = &work->error;
    const TextOutcome *parsed = &work->device.parsed;
    size_t size = batch->text.size;
    if (!batch->absent && !parse(work, NULL))
        return false;
    if (!buffer_reserve(&batch->text, parsed->added, err))
        return false;
    batch->text.size += parsed->added;
    Runner *runner = work->results.runner;
    if (!runner->device->fetch_text(runner, size, batch->text.size, batch->text.data, err) ||
        (parsed->may_have_holes &&
         !(fetch_text_from(work, 0) && job->reader->list_hole(job->reader, batch, size, err))) ||
        !buffer_reset(&batch->records, batch->lead + parsed->rows * job->reader->stride, err) ||
        !buffer_reset(&batch->lines, parsed->rows * sizeof(uint32_t), err))
        return false;
    batch->rows = work->device.unfetched_rows = parsed->rows;
    work->device.text_size = batch->text.size;
    size_t wanted = records_stay_on_device(job, work->backend) ? halo_rows_wanted(job->program) : batch->rows;
    size_t first = batch->rows - MIN(batch->rows, wanted);
    if (fetch_rows_from(work, first) && fetch_text_from(work, start_of_text(work, first)))
        return true;
    batch->rows = 0;
    return false;
}

/* Brings the records, and the first `rows` of the results, to the host. */
static bool fetch_results(WorkerBatch *work, size_t rows)
{
    return device_fetch_records(work) && results_fetch(&work->results, work->slice, rows, &work->error);
}

static void leave_to_print(WorkerBatch *work, Results *results, size_t count)
{
    work->device.results = results;
    work->device.rows_to_print = count;
}

bool device_compute(WorkerBatch *work, CarryExchange *exchange, Outcome *outcome)
{
    if (!results_open_runner(&work->results, work->backend, &work->error) ||
        !results_compute_on_device(&work->results, &work->slice, exchange, outcome, &work->error))
        return false;
    if (outcome->failed)
        return fetch_results(work, outcome->rows);
    leave_to_print(work, &work->results, outcome->rows);
    return true;
}

static bool send_rows(WorkerBatch *work, Results *results, size_t count)
{
    Runner *runner = work->results.runner;
    const Column *records = &results->tables[TABLE_RECORDS];
    Slice rows = {.records = records->base,
                  .total = count,
                  .count = count,
                  .text = work->batch.text.data,
                  .text_size = work->batch.text.size,
                  .parsed_text = work->device.text_size};
    leave_to_print(work, results, count);
    return runner->device->put_rows(runner, &rows, records->stride, results->outputs, &work->error);
}

bool device_or_host_select(WorkerBatch *work, Results *results, size_t count)
{
    return backend_prints(work->backend) && count ? send_rows(work, results, count)
                                                  : worker_batch_select(work, results, count);
}

bool device_print(WorkerBatch *work)
{
    Runner *runner = work->results.runner;
    Encoded *encoded = &work->encoded;
    size_t count = work->device.rows_to_print;
    TextOutcome printed;
    work->device.rows_to_print = 0;
    if (!runner->device->print(runner, count, &encoded->buffer, &printed, &work->error))
        return true;
    if (!printed.declined) {
        encoded->bytes = (STRING){encoded->buffer.data, encoded->buffer.size};
        encoded->rows = printed.rows;
        return true;
    }
    bool is_on_host = job_computes_from_host(work->job) || fetch_results(work, count);
    return !is_on_host || !worker_batch_select(work, work->device.results, count);
}
