#include "engine/group/grouped_steps.h"

#include "engine/device_steps.h"

/* `slice` is NULL for the rows that end the open runs. */
static bool run_groups(WorkerBatch *work, const Slice *slice)
{
    const Grouping *grouping = work->job->grouping;
    Outcome outcome;
    Results *results =
        grouped_run(&work->grouped, &work->results, work->backend, &work->batch, slice, &outcome, &work->error);
    if (!results)
        return false;
    if (outcome.failed) {
        describe_failed_check(work, grouping->program, outcome);
        if (grouping->ends_runs && grouping_checks_runs(grouping, outcome.check))
            locate_run_error(work, outcome.rows);
        else
            locate_error(work, outcome.row);
    }
    if (slice && work->job->passes.count)
        worker_batch_restore_records(work, results);
    return device_or_host_select(work, results, outcome.rows);
}

bool grouped_step_find(WorkerBatch *work, uint64_t number, bool has_slice)
{
    GroupedBatch *grouped = &work->grouped;
    Outcome outcome;
    bool ok = has_slice && grouped_find(grouped, &work->slice, &outcome, &work->error);
    if (ok && outcome.failed) {
        describe_failed_check(work, work->job->grouping->keys, outcome);
        locate_error(work, outcome.row);
    }
    work->staged.waited += turns_await_timed(&grouped->store->numbering, number);
    ok = ok && grouped_number(grouped, &work->error);
    turns_end(&grouped->store->numbering, number);
    return ok;
}

bool grouped_step_compute(WorkerBatch *work)
{
    return run_groups(work, &work->input);
}

bool grouped_step_end_runs(WorkerBatch *work, const uint32_t *ids, size_t count)
{
    return grouped_end_runs(&work->grouped, ids, count, &work->error) && run_groups(work, NULL);
}
