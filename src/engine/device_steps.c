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

bool device_fetch_records(WorkerBatch *work)
{
    return fetch_rows_from(work, 0);
}

bool device_parse(WorkerBatch *work)
{
    const Job *job = work->job;
    Batch *batch = &work->batch;
    Error *err = &work->error;
    if (!results_open_runner(&work->results, work->backend, err) || !batch->text.size)
        return false;
    Runner *runner = work->results.runner;
    TextOutcome parsed;
    size_t size = batch->text.size;
    if (!runner->device->parse(runner, batch->start.file, &batch->text, &parsed, err) || parsed.declined ||
        (parsed.may_have_holes && !job->reader->list_hole(job->reader, batch, size, err)) ||
        !buffer_reset(&batch->records, batch->lead + parsed.rows * job->reader->stride, err) ||
        !buffer_reset(&batch->lines, parsed.rows * sizeof(uint32_t), err))
        return false;
    batch->rows = work->device.unfetched_rows = parsed.rows;
    work->device.text_size = batch->text.size;
    size_t wanted = records_stay_on_device(job, work->backend) ? halo_rows_wanted(job->program) : batch->rows;
    if (fetch_rows_from(work, batch->rows - MIN(batch->rows, wanted)))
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

bool device_send_rows(WorkerBatch *work, Results *results, size_t count)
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
    bool is_on_host = work->job->grouping || fetch_results(work, count); /* --by sent its rows from the host */
    return !is_on_host || !worker_batch_select(work, work->device.results, count);
}
