#include "engine/steps.h"

#include "engine/device_steps.h"
#include "engine/group/grouped_steps.h"
#include "program/device.h"

#include <sys/param.h>

void step_fetch(WorkerBatch *work)
{
    const Reader *reader = work->job->reader;
    if (!work->error.kind && reader->fetch && !device_read(work))
        reader->fetch(reader, &work->batch, &work->error);
}

void step_decode(WorkerBatch *work)
{
    const Reader *reader = work->job->reader;
    bool is_parsed = !work->error.kind && backend_parses(work->backend) && device_parse(work);
    if (is_parsed || work->error.kind || !reader->decode)
        return;
    work->host_parsed_bytes += work->batch.text.size;
    reader->decode(reader, &work->batch, &work->error);
}

bool step_sample(WorkerBatch *work)
{
    for (Sampler *sampler = work->job->sampler; sampler; sampler = sampler->next) {
        Slice slice = work->slice;
        if (!slice.count || slice.first_row >= sampler->rows)
            continue;
        slice.count = MIN(slice.count, sampler->rows - slice.first_row);
        if (!device_fetch_records(work) || !sampler->sample(sampler, &slice, &work->error))
            return false;
    }
    return true;
}

/* Runs the program over the record of --before alone, as row -1, so that its states are the carry into row 0. This
 * needs the first slice, because the program may look ahead from that record. */
static bool start_folds(WorkerBatch *work, CarryHandle *carry)
{
    Slice before = work->input;
    before.first--;
    before.first_row = UINT64_MAX;
    before.count = 1;
    before.ends_input = false;
    Outcome outcome;
    carry->keeps_turn = true;
    bool ran = results_compute(&work->results, work->backend, &before, &carry->exchange, &outcome, &work->error);
    carry->keeps_turn = false;
    if (!ran || !outcome.failed)
        return ran;
    describe_failed_check(work, work->job->program, outcome);
    work->error.kind = ERROR_USAGE;
    error_prepend(&work->error, "--before: ");
    return false;
}

/* If a check fails, its message needs the rows' lines, which a device that parsed them may not have copied back. */
static bool compute_for_host(WorkerBatch *work, CarryExchange *exchange, Outcome *outcome)
{
    return results_compute(&work->results, work->backend, &work->input, exchange, outcome, &work->error) &&
           (!outcome->failed || device_fetch_records(work));
}

bool step_run_passes(WorkerBatch *work, uint64_t number, bool has_slice)
{
    work->slice.parsed_rows = work->device.text_size && !work->job->passes.count ? work->batch.rows : 0;
    work->slice.parsed_text = work->device.text_size;
    work->slice.absent_text = work->batch.absent;
    work->input = work->slice;
    if (work->job->passes.count)
        return staged_run(work, number, has_slice);
    return work->job->grouping ? grouped_step_find(work, number, has_slice) : has_slice;
}

bool step_compute(WorkerBatch *work, CarryHandle *carry)
{
    const Job *job = work->job;
    const Slice *slice = &work->input;
    if (job->grouping && !job->grouping->is_for_passes)
        return grouped_step_compute(work);
    if (job->before.starts_folds && slice->count && !slice->first_row && !start_folds(work, carry))
        return false;
    Outcome outcome;
    bool device_prints = backend_prints(work->backend) && !job->passes.count;
    if (!(device_prints ? device_compute : compute_for_host)(work, &carry->exchange, &outcome))
        return false;
    if (outcome.failed) {
        describe_failed_check(work, job->program, outcome);
        locate_error(work, outcome.row);
    } else if (device_prints) {
        return outcome.rows;
    }
    if (!job->passes.count)
        return worker_batch_select(work, &work->results, outcome.rows);
    worker_batch_restore_records(work, &work->results);
    return device_or_host_select(work, &work->results, outcome.rows);
}

void step_encode(WorkerBatch *work)
{
    if (work->device.rows_to_print && device_print(work))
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

bool step_check_mapping(const WorkerBatch *work, Error *err)
{
    const Batch *batch = &work->batch;
    return !batch->mapping || source_check_mapping(&work->job->reader->source, batch->start.file, batch->mapping, err);
}
