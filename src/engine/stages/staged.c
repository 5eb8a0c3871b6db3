#include "engine/stages/staged.h"

#include "engine/worker_batch.h"

#include <stdlib.h>
#include <sys/param.h>

/* One batch on its way through the passes. */
typedef struct {
    WorkerBatch *work;
    uint64_t number;
    Slice slice;     /* as the halo made it */
    int64_t end;     /* the record at which the job's program stops; a failure moves it back */
    bool is_cut;     /* a pass has failed at a row */
    bool is_stopped; /* nothing more is to be computed */
} Progress;

bool shared_stages_open(SharedStages *shared, const Job *job, const Backend *backend, Error *err)
{
    *shared = (SharedStages){job, backend, calloc(job->passes.count, sizeof(SharedPass)), .failed_batch = UINT64_MAX,
                             .rows_repeated = calloc(backend->threads, sizeof(size_t))};
    if (!shared->passes || !shared->rows_repeated)
        return fail_no_memory(err);
    for (size_t i = 0; i < job->passes.count; i++) {
        SharedPass *pass = &shared->passes[i];
        const Program *program = job_pass_program(job, i);
        const Grouping *grouping = job_pass_grouping(job, i);
        pass->carry = (SharedCarry){.program = program, .turns = &pass->turns};
        if (!turns_open(&pass->turns, backend->threads, err) ||
            !turns_open(&pass->history_turns, backend->threads, err) ||
            (program && !carry_set(&pass->carry.current, program, NULL, 1, err)) ||
            (grouping && !group_store_open(&pass->groups, grouping, backend->threads, err)))
            return false;
    }
    return true;
}

void shared_stages_close(SharedStages *shared)
{
    for (size_t i = 0; shared->passes && i < shared->job->passes.count; i++) {
        SharedPass *pass = &shared->passes[i];
        turns_close(&pass->turns);
        turns_close(&pass->history_turns);
        carry_free(&pass->carry.current);
        group_store_close(&pass->groups);
        sequences_free_states(shared->backend->passes[i].sequencer, &pass->states);
        buffer_free(&pass->history.values);
        buffer_free(&pass->history.text);
    }
    free(shared->passes);
    free(shared->rows_repeated);
}

bool staged_open(WorkerBatch *work, SharedStages *shared, Error *err)
{
    const Passes *passes = &work->job->passes;
    const Allocator *memory = work->backend->memory;
    StagedBatch *staged = &work->staged;
    *staged = (StagedBatch){shared, calloc(passes->count, sizeof(WorkerPass)), .packed.allocator = memory};
    if (!staged->passes)
        return fail_no_memory(err);
    for (size_t i = 0; i < passes->count; i++) {
        WorkerPass *pass = &staged->passes[i];
        carry_handle_open(&pass->carry, &shared->passes[i].carry);
        if (job_pass_grouping(work->job, i))
            grouped_open(&pass->grouped, &shared->passes[i].groups, &pass->carry.exchange, memory);
    }
    return columns_open(&staged->columns, passes, memory, &work->batch.text, err);
}

static void await_turn(const Progress *progress, const Turns *turns)
{
    progress->work->staged.waited += turns_await_timed(turns, progress->number);
}

/* Tells later batches, before they get any more turns from this one, that it leaves the passes' states unfinished. */
static void mark_failure(const Progress *progress)
{
    _Atomic uint64_t *failed = &progress->work->staged.shared->failed_batch;
    for (uint64_t known = *failed; known > progress->number;)
        if (atomic_compare_exchange_weak(failed, &known, progress->number))
            break;
}

static void stop_unless(Progress *progress, bool is_ok)
{
    progress->is_stopped |= !is_ok;
    if (!is_ok)
        mark_failure(progress);
}

/* Reports a failure at `record` of a pass that runs `lead` rows ahead. */
static void fail_at(Progress *progress, const CheckMessage *message, size_t element, size_t record, size_t lead)
{
    describe_failure(progress->work, message, element);
    locate_error(progress->work, (int64_t)(record - progress->slice.first));
    progress->end = MIN(progress->end, (int64_t)record - (int64_t)lead);
    progress->is_cut = true;
    mark_failure(progress);
}

/* The records that the pass is to compute. Its earlier ones were computed with earlier slices. */
static RowRange rows_of(const Progress *progress, const Pass *pass)
{
    const Job *job = progress->work->job;
    const Slice *slice = &progress->slice;
    size_t total = slice->total - (slice->ends_input && job->after.record);
    size_t first = MIN(slice->first + (slice->first_row == job->part_range.first_computed ? 0 : pass->lead), total);
    int64_t end = MIN(progress->end + (int64_t)pass->lead, (int64_t)total);
    return (RowRange){first, slice->count && end > (int64_t)first ? (size_t)end - first : 0};
}

/* Finds the groups of the rows once, for all the passes and the program. */
static void find_groups(Progress *progress)
{
    WorkerBatch *work = progress->work;
    const Turns *turns = &work->grouped.store->numbering;
    Outcome outcome = {0};
    stop_unless(progress,
                progress->is_stopped || grouped_find(&work->grouped, &progress->slice, &outcome, &work->error));
    if (outcome.failed)
        fail_at(progress, &work->job->grouping->keys->messages[outcome.check], outcome.element, (size_t)outcome.row, 0);
    await_turn(progress, turns);
    stop_unless(progress, progress->is_stopped || grouped_number(&work->grouped, &work->error));
    turns_end(turns, progress->number);
}

static bool run_program(Progress *progress, size_t index, RowRange rows, PassFailure *failure)
{
    WorkerBatch *work = progress->work;
    StagedBatch *staged = &work->staged;
    const Pass *pass = &work->job->passes.items[index];
    const Backend *backend = work->backend->passes[index].backend;
    WorkerPass *own = &staged->passes[index];
    Error *err = &work->error;
    Slice slice = {.records = progress->slice.records,
                   .total = progress->slice.total,
                   .first = rows.first,
                   .count = rows.count,
                   .first_row = progress->slice.first_row + (rows.first - progress->slice.first)};
    if (!columns_pack(&staged->columns, pass->packing, work->job->reader->stride, &slice, &staged->packed, err))
        return false;
    Outcome outcome;
    Results *results = &own->results;
    if (job_pass_grouping(work->job, index))
        results = grouped_borrow(&own->grouped, &work->grouped, rows.count, err)
                      ? grouped_run(&own->grouped, results, backend, &work->batch, &slice, &outcome, err)
                      : NULL;
    else if (!results_compute(results, backend, &slice, &own->carry.exchange, &outcome, err))
        return false;
    if (!results)
        return false;
    if (outcome.failed)
        *failure = (PassFailure){&pass->program->messages[outcome.check], (size_t)outcome.row, outcome.element};
    return columns_take(&staged->columns, pass, (RowRange){rows.first, outcome.rows}, results->buffers, err);
}

/* Takes the pass's turn even if there are no `rows`. */
static void run_sequencer(Progress *progress, size_t index, RowRange rows, PassFailure *failure)
{
    WorkerBatch *work = progress->work;
    StagedBatch *staged = &work->staged;
    SharedStages *stages = staged->shared;
    SharedPass *shared = &stages->passes[index];
    const Pass *pass = &work->job->passes.items[index];
    Sequencer *sequencer = work->backend->passes[index].sequencer;
    const RowGroups groups = {work->job->grouping ? &work->grouped.groups : NULL, numbers_in(&work->grouped.ids),
                              work->grouped.id_count};
    stop_unless(progress, !rows.count ||
                              sequences_gather(&staged->sequences, &staged->columns, pass, rows, groups, &work->error));
    await_turn(progress, &shared->turns);
    progress->is_stopped |= stages->failed_batch < progress->number;
    bool runs = rows.count && !progress->is_stopped;
    staged->sequences.work.first_row =
        work->job->grouping ? 0 : progress->slice.first_row + (rows.first - progress->slice.first);
    stop_unless(progress, !runs || sequences_run(&staged->sequences, sequencer, groups, &shared->states, &work->error));
    if (runs && sequences_have_failed(&staged->sequences))
        mark_failure(progress);
    size_t *repeated = &stages->rows_repeated[progress->number % work->backend->threads];
    *repeated = MAX(*repeated, sequencer->rows_repeated);
    turns_end(&shared->turns, progress->number);
    if (runs && !progress->is_stopped)
        *failure = sequences_scatter(&staged->sequences, &staged->columns, pass, rows);
}

static void run_pass(Progress *progress, size_t index)
{
    WorkerBatch *work = progress->work;
    StagedBatch *staged = &work->staged;
    SharedPass *shared = &staged->shared->passes[index];
    const Pass *pass = &work->job->passes.items[index];
    if (!progress->is_stopped && columns_borrow(&staged->columns, pass, &progress->slice, work->job->reader->stride))
        return;
    RowRange rows = progress->is_stopped ? (RowRange){0} : rows_of(progress, pass);
    stop_unless(progress, progress->is_stopped ||
                              columns_prepare(&staged->columns, pass, progress->slice.total, rows, &work->error));
    rows.count = progress->is_stopped ? 0 : rows.count;
    PassFailure failure = {0};
    if (pass->program) {
        staged->passes[index].carry.batch = progress->number;
        stop_unless(progress, !rows.count || run_program(progress, index, rows, &failure));
        if (job_pass_grouping(work->job, index) || program_folds(pass->program))
            carry_handle_end_turn(&staged->passes[index].carry);
    } else {
        run_sequencer(progress, index, rows, &failure);
    }
    if (failure.message) {
        fail_at(progress, failure.message, failure.element, rows.first + failure.row, pass->lead);
        rows.count = failure.row;
        columns_clear_from(&staged->columns, pass, rows.first + rows.count, progress->slice.total);
    }
    if (!pass->history)
        return;
    await_turn(progress, &shared->history_turns);
    stop_unless(progress, progress->is_stopped || !progress->slice.count ||
                              columns_exchange_history(&staged->columns, pass, rows, &shared->history, &work->error));
    turns_end(&shared->history_turns, progress->number);
}

bool staged_run(WorkerBatch *work, uint64_t number, bool has_slice)
{
    const Job *job = work->job;
    const Slice *slice = &work->slice;
    Progress progress = {work, number, *slice, (int64_t)(slice->first + slice->count), .is_stopped = !has_slice};
    work->staged.sequences.places.size = 0;
    work->staged.columns.records = NULL;
    if (job->grouping)
        find_groups(&progress);
    for (size_t i = 0; i < job->passes.count; i++)
        run_pass(&progress, i);
    if (progress.is_stopped)
        return false;
    Slice *input = &work->input;
    *input = *slice;
    input->count = (size_t)MAX(progress.end - (int64_t)slice->first, 0);
    input->ends_input &= !progress.is_cut;
    work->grouped.groups.rows = input->count;
    return columns_pack(&work->staged.columns, job->passes.packing, job->reader->stride, input, &work->staged.packed,
                        &work->error);
}

double staged_close(StagedBatch *staged)
{
    double waited = staged->waited;
    for (size_t i = 0; staged->passes && i < staged->shared->job->passes.count; i++) {
        waited += staged->passes[i].carry.waited;
        carry_handle_close(&staged->passes[i].carry);
        grouped_close(&staged->passes[i].grouped);
        results_close(&staged->passes[i].results);
    }
    free(staged->passes);
    columns_close(&staged->columns);
    buffer_free(&staged->packed);
    sequence_batch_free(&staged->sequences);
    return waited;
}
