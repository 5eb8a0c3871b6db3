#include "engine/cargo.h"

#include "engine/blame.h"
#include "engine/halo.h"

#include <sys/param.h>

void cargo_open(Cargo *cargo, const Job *job, const Backend *backend)
{
    Batch *batch = &cargo->batch;
    bool prints = backend_prints(backend);
    bool stays_on_device = backend_parses(backend) && !job->grouping && (prints || !job->writer);
    cargo->job = job;
    cargo->parsed.rows_wanted = stays_on_device ? halo_rows_wanted(job->program) : SIZE_MAX;
    batch->records.allocator = stays_on_device ? NULL : backend->memory;
    batch->lines.allocator = backend_parses(backend) ? batch->records.allocator : NULL;
    batch->text.allocator = backend->text || job->program->reads_text ? backend->memory : NULL;
    cargo->encoded.buffer.allocator = prints ? backend->memory : NULL;
}

void cargo_clear(Cargo *cargo)
{
    Batch *batch = &cargo->batch;
    batch->rows = batch->text.size = batch->lines.size = 0;
    cargo->parsed.unfetched = cargo->parsed.text_size = 0;
    batch->last = cargo->has_more = false;
    cargo->printing.results = NULL;
    cargo->encoded.bytes.length = cargo->encoded.rows = 0;
    cargo->error.kind = ERROR_NONE;
}

void cargo_decode(Cargo *cargo, const Backend *backend)
{
    const Reader *reader = cargo->job->reader;
    Batch *batch = &cargo->batch;
    Error *err = &cargo->error;
    bool is_parsed = !err->kind && backend_parses(backend) && task_open(&cargo->task, backend, err) &&
                     device_parse(&cargo->parsed, cargo->task.runner, reader, batch, err);
    if (is_parsed || err->kind)
        return;
    cargo->host_parsed_bytes += reader->zip_input_count ? 0 : batch->text.size;
    reader->decode(reader, batch, err);
}

bool cargo_sample(Cargo *cargo)
{
    Sampler *sampler = cargo->job->sampler;
    Slice slice = cargo->slice;
    if (!sampler || !slice.count || slice.first_row >= sampler->rows)
        return true;
    slice.count = MIN(slice.count, sampler->rows - slice.first_row);
    return device_fetch_rows(&cargo->parsed, cargo->task.runner, &cargo->batch, 0, &cargo->error) &&
           sampler->sample(sampler, &slice, &cargo->error);
}

static bool select_rows(Cargo *cargo, Results *results, size_t count)
{
    const Job *job = cargo->job;
    cargo->rows = (Rows){.tables = results->tables,
                         .text = cargo->batch.text.data,
                         .count = count,
                         .first_row = cargo->slice.first_row,
                         .first_own = job->part_range.first_own,
                         .files_opened = cargo->batch.start.file + 1,
                         .last = cargo->batch.last && !cargo->error.kind && !job->part_range.has_later};
    return results_select(results, job, &cargo->rows, &cargo->error);
}

static bool leave_to_print(Cargo *cargo, Results *results, size_t count)
{
    cargo->printing.results = results;
    cargo->printing.count = count;
    return count;
}

static bool send_to_print(Cargo *cargo, Results *results, size_t count)
{
    Runner *runner = cargo->task.runner;
    const Column *records = &results->tables[TABLE_RECORDS];
    Slice rows = {.records = records->base,
                  .total = count,
                  .count = count,
                  .text = cargo->batch.text.data,
                  .text_size = cargo->batch.text.size,
                  .parsed_text = cargo->parsed.text_size};
    return runner->device->put_rows(runner, &rows, records->stride, results->outputs, &cargo->error) &&
           leave_to_print(cargo, results, count);
}

static bool run_groups(Cargo *cargo, const Backend *backend, const Slice *slice)
{
    const Grouping *grouping = cargo->job->grouping;
    Outcome outcome;
    Results *results =
        grouped_run(&cargo->grouped, &cargo->task, backend, &cargo->batch, slice, &outcome, &cargo->error);
    if (!results)
        return false;
    if (outcome.failed) {
        blame_check(cargo, grouping->program, outcome);
        if (grouping->ends_runs && grouping->checks[outcome.check].is_of_run)
            blame_run(cargo, (size_t)outcome.row);
        else
            blame_row(cargo, outcome.row);
    }
    if (backend_prints(backend) && outcome.rows)
        return send_to_print(cargo, results, outcome.rows);
    return select_rows(cargo, results, outcome.rows);
}

static bool compute_groups(Cargo *cargo, const Backend *backend)
{
    Outcome outcome;
    if (!grouped_find(&cargo->grouped, &cargo->slice, &outcome, &cargo->error))
        return false;
    if (outcome.failed) {
        blame_check(cargo, cargo->job->grouping->keys, outcome);
        blame_row(cargo, outcome.row);
    }
    return run_groups(cargo, backend, &cargo->slice);
}

/* Brings to the host what was left on the device. */
static bool fetch(Cargo *cargo, Slice slice, size_t rows)
{
    return device_fetch_rows(&cargo->parsed, cargo->task.runner, &cargo->batch, 0, &cargo->error) &&
           task_fetch(&cargo->task, slice, rows, &cargo->error);
}

/* Runs the program over the record of --before alone, as row -1, so that its states are the carry into row 0. That
 * waits for the first slice, because the program may look ahead from the record. */
static bool start_folds(Cargo *cargo, const Backend *backend, Baton *baton)
{
    Slice before = cargo->slice;
    before.first--;
    before.first_row = UINT64_MAX;
    before.count = 1;
    before.ends_input = false;
    Outcome outcome;
    baton->keeps_turn = true;
    bool ran = task_run(&cargo->task, backend, &before, &baton->exchange, &outcome, &cargo->error);
    baton->keeps_turn = false;
    if (!ran || !outcome.failed)
        return ran;
    blame_check(cargo, cargo->job->program, outcome);
    cargo->error.kind = ERROR_USAGE;
    error_prepend(&cargo->error, "--before: ");
    return false;
}

bool cargo_compute(Cargo *cargo, const Backend *backend, Baton *baton)
{
    Slice *slice = &cargo->slice;
    slice->parsed_rows = cargo->parsed.text_size ? cargo->batch.rows : 0;
    slice->parsed_text = cargo->parsed.text_size;
    if (cargo->job->grouping)
        return compute_groups(cargo, backend);
    if (cargo->job->before.starts_folds && slice->count && !slice->first_row && !start_folds(cargo, backend, baton))
        return false;
    Outcome outcome;
    Task *task = &cargo->task;
    Error *err = &cargo->error;
    if (backend_prints(backend)) {
        if (!task_open(task, backend, err) || !task_run_on_device(task, slice, &baton->exchange, &outcome, err))
            return false;
        if (!outcome.failed)
            return leave_to_print(cargo, &task->results, outcome.rows);
        if (!fetch(cargo, *slice, outcome.rows))
            return false;
    } else if (!task_run(task, backend, slice, &baton->exchange, &outcome, err) ||
               (outcome.failed && !device_fetch_rows(&cargo->parsed, cargo->task.runner, &cargo->batch, 0, err))) {
        return false;
    }
    if (outcome.failed) {
        blame_check(cargo, cargo->job->program, outcome);
        blame_row(cargo, outcome.row);
    }
    return select_rows(cargo, &cargo->task.results, outcome.rows);
}

bool cargo_end_runs(Cargo *cargo, const Backend *backend, const uint32_t *groups, size_t count)
{
    return grouped_end_runs(&cargo->grouped, groups, count, &cargo->error) && run_groups(cargo, backend, NULL);
}

/* False if the host must print the rows, which it then has. */
static bool print_on_device(Cargo *cargo)
{
    Runner *runner = cargo->task.runner;
    Encoded *encoded = &cargo->encoded;
    size_t count = cargo->printing.count;
    TextOutcome summary;
    Results *results = cargo->printing.results;
    cargo->printing.results = NULL;
    if (!runner->device->print(runner, count, &encoded->buffer, &summary, &cargo->error))
        return true;
    if (!summary.declined) {
        encoded->bytes = (STRING){encoded->buffer.data, encoded->buffer.size};
        encoded->rows = summary.rows;
        return true;
    }
    if (!cargo->job->grouping && !fetch(cargo, cargo->slice, count))
        return true;
    return !select_rows(cargo, results, count);
}

void cargo_encode(Cargo *cargo)
{
    if (cargo->printing.results && print_on_device(cargo))
        return;
    const Job *job = cargo->job;
    const Rows *rows = &cargo->rows;
    Encoded *encoded = &cargo->encoded;
    if (!job->writer) {
        encoded->rows = rows->kept_count;
        return;
    }
    encoded->bytes.length = 0;
    bool is_encoded = job->writer->encode(job->writer, rows, encoded, &cargo->error);
    cargo->host_printed_bytes += encoded->bytes.length;
    cargo->has_more = is_encoded && encoded->rows < rows->kept_count;
    if (is_encoded || cargo->error.kind != ERROR_DATA)
        return;
    size_t row = rows_kept_at(rows, encoded->rows);
    if (job->run_ends != NO_OUTPUT || (job->grouping && job->grouping->ends_runs))
        blame_run(cargo, row);
    else
        blame_row(cargo, (int64_t)row);
}

void cargo_close(Cargo *cargo)
{
    task_close(&cargo->task);
    grouped_close(&cargo->grouped);
    batch_free(&cargo->batch);
    buffer_free(&cargo->places.held);
    buffer_free(&cargo->encoded.buffer);
    buffer_free(&cargo->encoded.scratch);
    buffer_free(&cargo->encoded.room);
}
