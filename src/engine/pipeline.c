#include "engine/pipeline.h"

#include "base/clock.h"
#include "batch/repeated_hours.h"
#include "engine/group/grouped_steps.h"
#include "engine/halo.h"
#include "engine/steps.h"
#include "engine/waiting/waiting_rows.h"
#include "formats/text/flaw_log.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { OPEN_RUN_BYTES = 4 << 20 }; /* memory for the open runs that are ended in one batch */

/* The steps that take batches in input order. */
typedef enum { TURN_FEED, TURN_STITCH, TURN_HALO, TURN_CARRY, TURN_WRITE, TURN_COUNT } Turn;

typedef struct Pipeline Pipeline;

typedef struct {
    Pipeline *pipeline;
    pthread_t thread;
    WorkerBatch work;
    CarryHandle carry;
    HeldBatch held;  /* in an earlier round: the batch's rows, ready to wait */
    SinkCopy copy;   /* what the worker has left to write after its turn */
    uint64_t number; /* of the worker's batch, in input order */
    bool may_wait;   /* the batch's rows may wait: the halo is long, and more input is at hand */

    bool ends_part; /* the batch holds the end of the part's last run */
    double clock;   /* when the current phase started */
    double seconds[PHASE_COUNT];
} Worker;

struct Pipeline {
    const Job *job;
    Sink *sink;
    Watcher *watcher;
    Worker *workers;
    unsigned worker_count;
    Turns turns[TURN_COUNT];
    atomic_bool stopping; /* no more batches are wanted */

    pthread_mutex_t reading; /* held while a worker takes a batch from the reader */
    const Backend *backend;  /* for the next batch; guarded by `reading` */
    Totals totals;           /* so far, the times and the host's bytes; guarded by `reading` */
    uint64_t batches;        /* taken so far; guarded by `reading` */
    uint64_t direct_batches; /* those of them that go straight to a device; guarded by `reading` */
    unsigned started;        /* workers that run; guarded by `reading` */

    Halo halo; /* touched only during TURN_HALO */

    SharedCarry carry; /* touched only during TURN_CARRY */
    GroupStore groups; /* its states are used only during TURN_CARRY, and its keys in a turn of their own */

    SharedStages stages;
    double row_bytes; /* of the input, for a usual row */

    uint64_t rows_kept; /* touched only during TURN_WRITE */
    bool is_complete;   /* the part's last run is written; touched only during TURN_WRITE */
    Error error;        /* the first in the input; touched only during TURN_WRITE */
};

/* Counts the time since the worker's clock was set as spent on `phase`. */
static void spent(Worker *worker, Phase phase)
{
    double now = clock_seconds();
    worker->seconds[phase] += now - worker->clock;
    worker->clock = now;
}

static void await_turn(Worker *worker, Turn turn)
{
    turns_await(&worker->pipeline->turns[turn], worker->number);
    worker->clock = clock_seconds();
}

static void end_turn(Worker *worker, Turn turn, Phase phase)
{
    turns_end(&worker->pipeline->turns[turn], worker->number);
    spent(worker, phase);
}

/* Asks for no more batches. Unless the input has ended already, this also wakes a worker that waits for a slow pipe. */
static void stop(Pipeline *pipeline)
{
    if (!atomic_exchange(&pipeline->stopping, true))
        reader_cancel(pipeline->job->reader);
}

static void *run_worker(void *context);

/* Makes batches as long as the earlier rows that a pass goes over again, so that those at most double its work. It goes
 * by the latest batch that must have ended by now, so that the cuts do not depend on timing. */
static void grow_batches(Pipeline *pipeline, uint64_t number)
{
    enum { MOST_BYTES = 256 << 20 };
    ReadLimits *limits = &pipeline->job->reader->limits;
    size_t rows = pipeline->job->passes.count ? pipeline->stages.rows_repeated[number % pipeline->worker_count] : 0;
    if (rows)
        limits->batch_bytes = MAX(limits->batch_bytes, (size_t)MIN((double)rows * pipeline->row_bytes, MOST_BYTES));
}

/* Takes the lock on the reader. While another worker has it, this one decodes the inputs of a join. It holds no batch
 * meanwhile, so no output is delayed if it waits for a pipe. */
static void await_reader(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    while (pthread_mutex_trylock(&pipeline->reading) != 0) {
        worker->clock = clock_seconds();
        if (pipeline->stopping || !reader_read_ahead(pipeline->job->reader)) {
            pthread_mutex_lock(&pipeline->reading);
            return;
        }
        spent(worker, PHASE_DECODE);
    }
}

/* Moves the worker's times and counts to the pipeline's totals. */
static void add_to_totals(Worker *worker)
{
    Totals *totals = &worker->pipeline->totals;
    WorkerBatch *work = &worker->work;
    worker->seconds[PHASE_RUN] -= worker->carry.waited;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        totals->seconds[phase] += worker->seconds[phase];
    totals->host_parsed_bytes += work->host_parsed_bytes;
    totals->host_printed_bytes += work->host_printed_bytes;
    memset(worker->seconds, 0, sizeof worker->seconds);
    worker->carry.waited = 0;
    work->host_parsed_bytes = work->host_printed_bytes = 0;
}

static void follow_chooser(Worker *worker, Chooser *chooser)
{
    Pipeline *pipeline = worker->pipeline;
    add_to_totals(worker);
    pipeline->backend = chooser->choose(chooser, pipeline->backend, &pipeline->totals);
    if (pipeline->backend == worker->work.backend)
        return;
    worker_batch_close(&worker->work);
    worker->work = (WorkerBatch){0};
    worker_batch_open(&worker->work, pipeline->job, pipeline->backend);
}

/* Takes the next batch from the reader; false if there is none. Workers start one by one as batches come, so a small
 * input starts no thread. */
static bool take_chunk(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    Reader *reader = pipeline->job->reader;
    Batch *batch = &worker->work.batch;
    worker_batch_clear(&worker->work);
    await_reader(worker);
    bool wanted = !pipeline->stopping;
    if (wanted) {
        if (pipeline->job->chooser)
            follow_chooser(worker, pipeline->job->chooser);
        worker->clock = clock_seconds();
        worker->carry.batch = worker->number = pipeline->batches++;
        grow_batches(pipeline, worker->number);
        bool is_taken = reader->next_chunk(reader, batch, &worker->work.error);
        if (is_taken && batch->raw.is_raw && batch->raw.is_direct)
            worker->work.feed_turn = (FeedTurn){&pipeline->turns[TURN_FEED], pipeline->direct_batches++};
        if (pipeline->watcher)
            pipeline->watcher->notice(pipeline->watcher);
        worker->may_wait = is_taken && !batch->last && halo_is_long(&pipeline->halo) && reader_tally(reader).has_more;
        if (!is_taken || batch->last) {
            batch->start.file = is_taken ? batch->start.file : reader->source.opened - 1;
            pipeline->stopping = true;
        } else if ((worker->number || (reader->decodes_rows && batch->rows)) &&
                   pipeline->started < pipeline->backend->threads) {
            Worker *next = &pipeline->workers[pipeline->started];
            pipeline->started +=
                pthread_create(&next->thread, NULL, run_worker, next) == 0; /* if that fails, go on with fewer */
        }
        spent(worker, PHASE_READ);
    }
    pthread_mutex_unlock(&pipeline->reading);
    return wanted;
}

static void fetch(Worker *worker)
{
    Reader *reader = worker->pipeline->job->reader;
    WorkerBatch *work = &worker->work;
    if (work->feed_turn.turns)
        worker->seconds[PHASE_READ] -= turns_await_timed(work->feed_turn.turns, work->feed_turn.number);
    step_fetch(work);
    feed_turn_end(&work->feed_turn);
    spent(worker, PHASE_READ);
    if (!reader->stitch)
        return;
    await_turn(worker, TURN_STITCH);
    if (!work->error.kind)
        reader->stitch(reader, &work->batch, &work->error);
    end_turn(worker, TURN_STITCH, PHASE_READ);
}

/* Writes what has been encoded. An earlier round has its rows wait instead. */
static bool hand_on(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    const Writer *writer = pipeline->job->writer;
    STRING encoded = worker->work.encoded.bytes;
    if (pipeline->job->waiting)
        return waiting_rows_add(pipeline->job->waiting, &worker->held, worker->work.batch.start.file, &pipeline->error);
    return writer && writer->write ? writer->write(writer, pipeline->sink, encoded, &pipeline->error)
                                   : sink_write_later(pipeline->sink, encoded.bytes, encoded.length,
                                                      worker->work.has_more ? NULL : &worker->copy, &pipeline->error);
}

static void write_out(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    WorkerBatch *work = &worker->work;
    if (pipeline->is_complete)
        return;
    pipeline->is_complete = worker->ends_part;
    while (!pipeline->error.kind && step_check_mapping(work, &pipeline->error) && hand_on(worker) && work->has_more)
        step_encode(work);
    pipeline->rows_kept += work->encoded.rows;
    if (!pipeline->error.kind && work->error.kind)
        pipeline->error = work->error;
    if (pipeline->error.kind)
        stop(pipeline);
}

static bool pass_halo(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    WorkerBatch *work = &worker->work;
    await_turn(worker, TURN_HALO);
    FlawLog *flaw_log = pipeline->halo.input_ended ? NULL : pipeline->job->reader->flaw_log;
    uint64_t first_row = pipeline->halo.rows_read;
    RepeatedHours *hours = pipeline->job->reader->repeated_hours;
    if (hours && !pipeline->halo.input_ended)
        repeated_hours_resolve(hours, &work->batch, first_row, &work->error);
    bool has_slice =
        halo_pass(&pipeline->halo, &work->batch, worker->may_wait, &work->slice, &work->positions, &work->error) &&
        step_sample(work);
    if (flaw_log && !work->error.kind && !flaw_log_add(flaw_log, &work->batch, first_row, &work->error))
        has_slice = false;
    if (pipeline->halo.input_ended)
        stop(pipeline);
    end_turn(worker, TURN_HALO, PHASE_DECODE);
    return has_slice;
}

/* Ends the batch's TURN_CARRY. A part owns the runs that start in it, so it reads past its end until the run that is
 * open belongs to the next part. */
static void pass_carry(Worker *worker)
{
    const Job *job = worker->pipeline->job;
    const Slice *slice = &worker->work.slice;
    bool has_given = (job->grouping || program_folds(job->program)) && carry_handle_end_turn(&worker->carry);
    worker->ends_part = has_given && job->owns_run && job->part_range.has_later && !worker->carry.gave_own_run &&
                        slice->first_row + slice->count >= job->part_range.end;
}

static void *run_worker(void *context)
{
    Worker *worker = context;
    while (take_chunk(worker)) {
        fetch(worker);
        step_decode(&worker->work);
        spent(worker, PHASE_DECODE);

        bool ran = step_run_passes(&worker->work, worker->number, pass_halo(worker)) &&
                   step_compute(&worker->work, &worker->carry);
        pass_carry(worker);
        spent(worker, PHASE_RUN);

        if (ran && worker->pipeline->job->waiting)
            held_batch_fill(&worker->held, &worker->work);
        else if (ran)
            step_encode(&worker->work);
        if (worker->work.error.kind || worker->ends_part)
            stop(worker->pipeline);
        spent(worker, PHASE_ENCODE);

        await_turn(worker, TURN_WRITE);
        write_out(worker);
        end_turn(worker, TURN_WRITE, PHASE_WRITE);
        sink_copy(worker->pipeline->sink, &worker->copy);
        spent(worker, PHASE_WRITE);
    }
    return NULL;
}

/* Under `runs --by`, writes each group's last run. It is called after the input, when the other workers have ended. */
static void write_open_runs(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    WorkerBatch *work = &worker->work;
    const Program *program = pipeline->job->program;
    size_t step = 1 + OPEN_RUN_BYTES / (program->stride + program->carry_size + program_output_bytes(program));
    Buffer ids = {0};
    size_t count = group_store_list_open_runs(&pipeline->groups, &ids, &pipeline->error) ? pipeline->groups.count : 0;
    for (size_t done = 0; done < count && !pipeline->error.kind; done += step) {
        worker->carry.batch = worker->number = pipeline->batches++;
        worker_batch_clear(work);
        bool ran = grouped_step_end_runs(work, numbers_in(&ids) + done, MIN(step, count - done));
        pass_carry(worker);
        spent(worker, PHASE_RUN);
        if (ran)
            step_encode(work);
        spent(worker, PHASE_ENCODE);
        write_out(worker);
        sink_copy(pipeline->sink, &worker->copy);
        spent(worker, PHASE_WRITE);
    }
    buffer_free(&ids);
}

static void close_worker(Worker *worker)
{
    worker->seconds[PHASE_RUN] -= staged_close(&worker->work.staged);
    add_to_totals(worker);
    worker_batch_close(&worker->work);
    carry_handle_close(&worker->carry);
    held_batch_free(&worker->held);
}

static void run_workers(Pipeline *pipeline, Totals *totals)
{
    const Backend *backend = pipeline->backend;
    bool is_open = true;
    for (unsigned i = 0; i < pipeline->worker_count; i++) {
        Worker *worker = &pipeline->workers[i];
        worker->pipeline = pipeline;
        carry_handle_open(&worker->carry, &pipeline->carry);
        worker_batch_open(&worker->work, pipeline->job, backend);
        if (pipeline->job->grouping)
            grouped_open(&worker->work.grouped, &pipeline->groups, &worker->carry.exchange, backend->memory);
        is_open = is_open &&
                  (!pipeline->job->passes.count || staged_open(&worker->work, &pipeline->stages, &pipeline->error));
    }
    pipeline->started = 1;
    if (is_open)
        run_worker(&pipeline->workers[0]);
    /* The first worker saw `stopping` with the lock held, so no more workers will be started. */
    for (unsigned i = 1; i < pipeline->started; i++)
        pthread_join(pipeline->workers[i].thread, NULL);
    if (pipeline->job->grouping && pipeline->job->grouping->ends_runs && !pipeline->error.kind)
        write_open_runs(&pipeline->workers[0]);
    for (unsigned i = 0; i < pipeline->worker_count; i++)
        close_worker(&pipeline->workers[i]);
    *totals = pipeline->totals;
    totals->rows_read = pipeline->halo.rows_read - pipeline->job->part_range.first_read;
    totals->rows_kept = pipeline->rows_kept;
    totals->batches = pipeline->batches;
    totals->threads = pipeline->started;
    totals->backend = pipeline->backend;
    totals->host_parsed_bytes += pipeline->job->reader->join ? reader_tally(pipeline->job->reader).text_bytes : 0;
}

unsigned pipeline_worker_count(const Job *job, const Backend *backend)
{
    return job->chooser ? job->chooser->most_threads : backend->threads;
}

bool pipeline_run(const Job *job, const Backend *backend, Sink *sink, Watcher *watcher, Totals *totals, Error *err)
{
    const Writer *writer = job->writer;
    unsigned worker_count = pipeline_worker_count(job, backend);
    Pipeline pipeline = {.job = job,
                         .backend = backend,
                         .sink = sink,
                         .carry = {job->program, job->owns_run, .turns = &pipeline.turns[TURN_CARRY]},
                         .watcher = watcher,
                         .row_bytes = reader_row_bytes(job->reader),
                         .workers = calloc(worker_count, sizeof(Worker)),
                         .worker_count = worker_count,
                         .reading = PTHREAD_MUTEX_INITIALIZER};
    if (!pipeline.workers)
        return fail_no_memory(err);
    for (Turn turn = 0; turn < TURN_COUNT && turns_open(&pipeline.turns[turn], worker_count, &pipeline.error);)
        turn++;
    if (!pipeline.error.kind && halo_open(&pipeline.halo, job, &pipeline.error) &&
        carry_set(&pipeline.carry.current, job->program, NULL, 1, &pipeline.error) &&
        (!job->grouping || group_store_open(&pipeline.groups, job->grouping, backend->threads, &pipeline.error)) &&
        (!job->passes.count || shared_stages_open(&pipeline.stages, job, backend, &pipeline.error)) &&
        (!writer || job->part_range.has_earlier ||
         sink_write(sink, writer->header.bytes, writer->header.length, &pipeline.error)))
        run_workers(&pipeline, totals);
    for (Turn turn = 0; turn < TURN_COUNT; turn++)
        turns_close(&pipeline.turns[turn]);
    halo_close(&pipeline.halo);
    carry_free(&pipeline.carry.current);
    group_store_close(&pipeline.groups);
    shared_stages_close(&pipeline.stages);
    free(pipeline.workers);
    *err = pipeline.error;
    if (writer && writer->flush)
        writer->flush(writer, sink, err->kind ? &pipeline.error : err); /* an earlier error is the one to report */
    return !err->kind && (!writer || !writer->finish || job->part_range.has_later || writer->finish(writer, sink, err));
}
