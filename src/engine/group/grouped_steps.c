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
        if (grouping->ends_runs && grouping->checks[outcome.check].is_of_run)
            locate_run_error(work, (size_t)outcome.row);
        else
            locate_error(work, outcome.row);
    }
    if (slice && work->job->passes.count)
        worker_batch_restore_records(work, results);
    return device_or_host_select(work, results, outcome.rows);
}

bool grouped_step_compute(WorkerBatch *work)
{
    Outcome outcome;
    if (work->job->passes.count) /* the passes have found the groups */
        return run_groups(work, &work->input);
    if (!grouped_find(&work->grouped, &work->slice, &outcome, &work->error))
        return false;
    if (outcome.failed) {
        describe_failed_check(work, work->job->grouping->keys, outcome);
        locate_error(work, outcome.row);
    }
    return run_groups(work, &work->slice);
}

bool grouped_step_end_runs(WorkerBatch *work, const uint32_t *ids, size_t count)
{
    return grouped_end_runs(&work->grouped, ids, count, &work->error) && run_groups(work, NULL);
}
