#include "engine/worker_batch.h"

#include "engine/blame.h"
#include "engine/halo.h"

#include <sys/param.h>

void worker_batch_open(WorkerBatch *work, const Job *job, const Backend *backend)
{
    Batch *batch = &work->batch;
    bool prints = backend_prints(backend);
    bool stays_on_device = backend_parses(backend) && !job->grouping && (prints || !job->writer);
    work->job = job;
    work->parsed.rows_wanted = stays_on_device ? halo_rows_wanted(job->program) : SIZE_MAX;
    batch->records.allocator = stays_on_device ? NULL : backend->memory;
    batch->lines.allocator = backend_parses(backend) ? batch->records.allocator : NULL;
    batch->text.allocator = backend->text || job->program->reads_text ? backend->memory : NULL;
    work->encoded.buffer.allocator = prints ? backend->memory : NULL;
}

void worker_batch_clear(WorkerBatch *work)
{
    Batch *batch = &work->batch;
    batch->rows = batch->text.size = batch->lines.size = 0;
    work->parsed.unfetched = work->parsed.text_size = 0;
    batch->last = work->has_more = false;
    work->printing.results = NULL;
    work->encoded.bytes.length = work->encoded.rows = 0;
    work->error.kind = ERROR_NONE;
}

void step_decode(WorkerBatch *work, const Backend *backend)
{
    const Reader *reader = work->job->reader;
    Batch *batch = &work->batch;
    Error *err = &work->error;
    bool is_parsed = !err->kind && backend_parses(backend) && task_open(&work->task, backend, err) &&
                     device_parse(&work->parsed, work->task.runner, reader, batch, err);
    if (is_parsed || err->kind)
        return;
    work->host_parsed_bytes += reader->zip_input_count ? 0 : batch->text.size;
    reader->decode(reader, batch, err);
}

bool step_sample(WorkerBatch *work)
{
    Sampler *sampler = work->job->sampler;
    Slice slice = work->slice;
    if (!sampler || !slice.count || slice.first_row >= sampler->rows)
        return true;
    slice.count = MIN(slice.count, sampler->rows - slice.first_row);
    return device_fetch_rows(&work->parsed, work->task.runner, &work->batch, 0, &work->error) &&
           sampler->sample(sampler, &slice, &work->error);
}

static bool select_rows(WorkerBatch *work, Results *results, size_t count)
{
    const Job *job = work->job;
    work->rows = (Rows){.tables = results->tables,
                        .text = work->batch.text.data,
                        .count = count,
                        .first_row = work->slice.first_row,
                        .first_own = job->part_range.first_own,
                        .files_opened = work->batch.start.file + 1,
                        .last = work->batch.last && !work->error.kind && !job->part_range.has_later};
    return results_select(results, job, &work->rows, &work->error);
}

static bool leave_to_print(WorkerBatch *work, Results *results, size_t count)
{
    work->printing.results = results;
    work->printing.count = count;
    return count;
}

static bool send_to_print(WorkerBatch *work, Results *results, size_t count)
{
    Runner *runner = work->task.runner;
    const Column *records = &results->tables[TABLE_RECORDS];
    Slice rows = {.records = records->base,
                  .total = count,
                  .count = count,
                  .text = work->batch.text.data,
                  .text_size = work->batch.text.size,
                  .parsed_text = work->parsed.text_size};
    return runner->device->put_rows(runner, &rows, records->stride, results->outputs, &work->error) &&
           leave_to_print(work, results, count);
}

static bool run_groups(WorkerBatch *work, const Backend *backend, const Slice *slice)
{
    const Grouping *grouping = work->job->grouping;
    Outcome outcome;
    Results *results = grouped_run(&work->grouped, &work->task, backend, &work->batch, slice, &outcome, &work->error);
    if (!results)
        return false;
    if (outcome.failed) {
        describe_failed_check(work, grouping->program, outcome);
        if (grouping->ends_runs && grouping->checks[outcome.check].is_of_run)
            locate_run_error(work, (size_t)outcome.row);
        else
            locate_error(work, outcome.row);
    }
    if (backend_prints(backend) && outcome.rows)
        return send_to_print(work, results, outcome.rows);
    return select_rows(work, results, outcome.rows);
}

static bool compute_groups(WorkerBatch *work, const Backend *backend)
{
    Outcome outcome;
    if (!grouped_find(&work->grouped, &work->slice, &outcome, &work->error))
        return false;
    if (outcome.failed) {
        describe_failed_check(work, work->job->grouping->keys, outcome);
        locate_error(work, outcome.row);
    }
    return run_groups(work, backend, &work->slice);
}

/* Brings to the host what was left on the device. */
static bool fetch(WorkerBatch *work, Slice slice, size_t rows)
{
    return device_fetch_rows(&work->parsed, work->task.runner, &work->batch, 0, &work->error) &&
           task_fetch(&work->task, slice, rows, &work->error);
}

/* Runs the program over the record of --before alone, as row -1, so that its states are the carry into row 0. That
 * waits for the first slice, because the program may look ahead from the record. */
static bool start_folds(WorkerBatch *work, const Backend *backend, CarryHandle *handle)
{
    Slice before = work->slice;
    before.first--;
    before.first_row = UINT64_MAX;
    before.count = 1;
    before.ends_input = false;
    Outcome outcome;
    handle->keeps_turn = true;
    bool ran = task_run(&work->task, backend, &before, &handle->exchange, &outcome, &work->error);
    handle->keeps_turn = false;
    if (!ran || !outcome.failed)
        return ran;
    describe_failed_check(work, work->job->program, outcome);
    work->error.kind = ERROR_USAGE;
    error_prepend(&work->error, "--before: ");
    return false;
}

bool step_compute(WorkerBatch *work, const Backend *backend, CarryHandle *handle)
{
    Slice *slice = &work->slice;
    slice->parsed_rows = work->parsed.text_size ? work->batch.rows : 0;
    slice->parsed_text = work->parsed.text_size;
    if (work->job->grouping)
        return compute_groups(work, backend);
    if (work->job->before.starts_folds && slice->count && !slice->first_row && !start_folds(work, backend, handle))
        return false;
    Outcome outcome;
    Task *task = &work->task;
    Error *err = &work->error;
    if (backend_prints(backend)) {
        if (!task_open(task, backend, err) || !task_run_on_device(task, slice, &handle->exchange, &outcome, err))
            return false;
        if (!outcome.failed)
            return leave_to_print(work, &task->results, outcome.rows);
        if (!fetch(work, *slice, outcome.rows))
            return false;
    } else if (!task_run(task, backend, slice, &handle->exchange, &outcome, err) ||
               (outcome.failed && !device_fetch_rows(&work->parsed, work->task.runner, &work->batch, 0, err))) {
        return false;
    }
    if (outcome.failed) {
        describe_failed_check(work, work->job->program, outcome);
        locate_error(work, outcome.row);
    }
    return select_rows(work, &work->task.results, outcome.rows);
}

bool step_end_runs(WorkerBatch *work, const Backend *backend, const uint32_t *ids, size_t count)
{
    return grouped_end_runs(&work->grouped, ids, count, &work->error) && run_groups(work, backend, NULL);
}

/* False if the host must print the rows, which it then has. */
static bool print_on_device(WorkerBatch *work)
{
    Runner *runner = work->task.runner;
    Encoded *encoded = &work->encoded;
    size_t count = work->printing.count;
    TextOutcome summary;
    Results *results = work->printing.results;
    work->printing.results = NULL;
    if (!runner->device->print(runner, count, &encoded->buffer, &summary, &work->error))
        return true;
    if (!summary.declined) {
        encoded->bytes = (STRING){encoded->buffer.data, encoded->buffer.size};
        encoded->rows = summary.rows;
        return true;
    }
    if (!work->job->grouping && !fetch(work, work->slice, count))
        return true;
    return !select_rows(work, results, count);
}

void step_encode(WorkerBatch *work)
{
    if (work->printing.results && print_on_device(work))
        return;
    const Job *job = work->job;
    const Rows *rows = &work->rows;
    Encoded *encoded = &work->encoded;
    if (!job->writer) {
        encoded->rows = rows->kept_count;
        return;
    }
    encoded->bytes.length = 0;
    bool is_encoded = job->writer->encode(job->writer, rows, encoded, &work->error);
    work->host_printed_bytes += encoded->bytes.length;
    work->has_more = is_encoded && encoded->rows < rows->kept_count;
    if (is_encoded || work->error.kind != ERROR_DATA)
        return;
    size_t row = rows_kept_at(rows, encoded->rows);
    if (job->run_ends != NO_OUTPUT || (job->grouping && job->grouping->ends_runs))
        locate_run_error(work, row);
    else
        locate_error(work, (int64_t)row);
}

void worker_batch_close(WorkerBatch *work)
{
    task_close(&work->task);
    grouped_close(&work->grouped);
    batch_free(&work->batch);
    buffer_free(&work->positions.held);
    buffer_free(&work->encoded.buffer);
    buffer_free(&work->encoded.scratch);
    buffer_free(&work->encoded.room);
}
