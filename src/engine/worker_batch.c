#include "engine/worker_batch.h"

#include "batch/flags.h"
#include "engine/halo.h"

bool records_stay_on_device(const Job *job, const Backend *backend)
{
    return backend_parses(backend) && !job_computes_from_host(job) && (backend_prints(backend) || !job->writer);
}

void worker_batch_open(WorkerBatch *work, const Job *job, const Backend *backend)
{
    Batch *batch = &work->batch;
    work->job = job;
    work->backend = backend;
    batch->records.allocator = records_stay_on_device(job, backend) ? NULL : backend->memory;
    batch->may_map = !backend->memory && !job->grouping && !job->reader->repeated_hours;
    batch->lines.allocator = backend_parses(backend) ? batch->records.allocator : NULL;
    bool sends_text = (backend->text || job->program->reads_text) && !job->reader->limits.direct_bytes;
    batch->text.allocator = sends_text ? backend->memory : NULL;
    if (records_stay_on_device(job, backend)) /* making room later would move records that the host never fetched */
        batch->lead = halo_lead(job);
    work->encoded.buffer.allocator = backend_prints(backend) ? backend->memory : NULL;
}

void worker_batch_clear(WorkerBatch *work)
{
    Batch *batch = &work->batch;
    batch->rows = batch->absent = batch->text.size = batch->lines.size = batch->flaws.size = 0;
    batch->last = work->has_more = false;
    batch->mapped = NULL;
    mapping_release(&batch->mapping);
    work->device = (OnDevice){0};
    work->encoded.bytes.length = work->encoded.rows = 0;
    work->error.kind = ERROR_NONE;
}

void worker_batch_restore_records(WorkerBatch *work, Results *results)
{
    size_t stride = work->job->reader->stride;
    results->tables[TABLE_RECORDS] =
        (Column){.base = work->slice.records + work->slice.first * stride, .stride = stride};
}

bool worker_batch_select(WorkerBatch *work, const Results *results, size_t count)
{
    const Job *job = work->job;
    Rows *rows = &work->rows;
    *rows = (Rows){.tables = results->tables,
                   .text = work->batch.text.data,
                   .count = count,
                   .first_row = work->slice.first_row,
                   .first_own = job->part_range.first_own,
                   .files_opened = work->batch.start.file + 1,
                   .last = work->batch.last && !work->error.kind && !job->part_range.has_later,
                   .is_mapped = work->batch.mapped};
    const BOOL *keep = job->keep == NO_OUTPUT ? NULL : results->tables[1 + job->keep].base;
    rows->kept_count = keep ? flags_count(keep, count) : count;
    if (rows->kept_count == count || !job->writer) /* rows that are only counted need no list */
        return true;
    if (!buffer_reset(&work->kept, rows->kept_count * sizeof(uint32_t), &work->error))
        return false;
    flags_list(keep, count, (uint32_t *)work->kept.data);
    rows->kept = (const uint32_t *)work->kept.data;
    return true;
}

void describe_failure(WorkerBatch *work, const CheckMessage *message, size_t element)
{
    error_set(&work->error, message->is_assertion ? ERROR_ASSERTION : ERROR_DATA, "%s", message->problem);
    if (message->column_count)
        error_in_column(&work->error, message->columns[message->column_count > 1 ? element : 0]);
}

void describe_failed_check(WorkerBatch *work, const Program *program, Outcome outcome)
{
    describe_failure(work, &program->messages[outcome.check], outcome.element);
}

void locate_error(WorkerBatch *work, int64_t row)
{
    reader_locate(work->job->reader, row_positions_find(&work->positions, &work->batch, row), &work->error);
}

void locate_run_error(WorkerBatch *work, size_t result_row)
{
    const Job *job = work->job;
    if (job->grouping) {
        reader_locate(job->reader, grouped_run_end(&work->grouped, &work->batch, result_row), &work->error);
        return;
    }
    const int64_t *last_rows = work->results.outputs[job->run_ends];
    locate_error(work, last_rows[result_row] - (int64_t)work->rows.first_row);
}

void worker_batch_close(WorkerBatch *work)
{
    results_close(&work->results);
    grouped_close(&work->grouped);
    batch_free(&work->batch);
    buffer_free(&work->positions.held);
    buffer_free(&work->kept);
    buffer_free(&work->encoded.buffer);
    buffer_free(&work->encoded.scratch);
    buffer_free(&work->encoded.room);
}
