#include "engine/pipeline.h"

#include "base/clock.h"
#include "engine/carry.h"
#include "engine/halo.h"
#include "engine/results.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef enum { TURN_HALO, TURN_CARRY, TURN_WRITE, TURN_COUNT } Turn;

typedef struct Pipeline Pipeline;

typedef struct {
    Relay relay;
    Pipeline *pipeline;
    pthread_t thread;
    /* No more batches are in flight than there are workers, so batch n waits at those of worker n % count. */
    sem_t turns[TURN_COUNT];
    Runner *runner;
    Results results;
    Batch batch;
    uint64_t number; /* of the batch */
    bool may_wait;   /* its rows need not come out yet: the halo is long, and more input is at hand */
    Window window;
    Buffer places;
    Place before_window; /* of the row before its first */
    Carry carry;         /* that the window started from */
    bool has_taken, has_given;
    Encoded encoded;
    Error error; /* the earliest that is known in the batch; the rows before it still go on */
    double clock, seconds[STAGE_COUNT];
} Worker;

struct Pipeline {
    const Job *job;
    const Backend *backend;
    Sink *sink;
    Worker *workers;
    atomic_bool stopping; /* no more batches are wanted */

    pthread_mutex_t cutting; /* guards the reader and the next two */
    uint64_t batches;
    unsigned started;

    Halo halo; /* these three belong to TURN_HALO */
    bool input_ended;
    Place last_computed;

    Carry carry; /* this to TURN_CARRY */

    uint64_t rows_kept; /* and these two to TURN_WRITE */
    Error error;
};

static void spent(Worker *worker, Stage stage)
{
    double now = clock_seconds();
    worker->seconds[stage] += now - worker->clock;
    worker->clock = now;
}

static sem_t *turn_of(const Pipeline *pipeline, Turn turn, uint64_t batch)
{
    return &pipeline->workers[batch % pipeline->backend->threads].turns[turn];
}

static void await_turn(Worker *worker, Turn turn)
{
    while (sem_wait(turn_of(worker->pipeline, turn, worker->number)) != 0)
        continue; /* interrupted */
    worker->clock = clock_seconds();
}

static void end_turn(Worker *worker, Turn turn, Stage stage)
{
    sem_post(turn_of(worker->pipeline, turn, worker->number + 1));
    spent(worker, stage);
}

/* Also wakes a worker that waits for a slow pipe, unless the input has ended as it should. */
static void stop(Pipeline *pipeline)
{
    if (!atomic_exchange(&pipeline->stopping, true))
        source_cancel(&pipeline->job->reader->source);
}

static void *work(void *context);

/* False if there is no batch. Workers start one by one as batches come, so a small input starts no thread. */
static bool cut(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    Reader *reader = pipeline->job->reader;
    Batch *batch = &worker->batch;
    batch->rows = batch->text.size = batch->lines.size = 0;
    batch->last = false;
    worker->error.kind = ERROR_NONE;
    pthread_mutex_lock(&pipeline->cutting);
    bool wanted = !pipeline->stopping;
    if (wanted) {
        worker->clock = clock_seconds();
        worker->number = pipeline->batches++;
        bool is_cut = reader->cut(reader, batch, &worker->error);
        worker->may_wait = is_cut && !batch->last && halo_is_long(&pipeline->halo) && source_has_more(&reader->source);
        if (!is_cut || batch->last) {
            batch->start.file = is_cut ? batch->start.file : reader->source.opened - 1;
            pipeline->stopping = true;
        } else if (worker->number && pipeline->started < pipeline->backend->threads) {
            Worker *next = &pipeline->workers[pipeline->started];
            pipeline->started += pthread_create(&next->thread, NULL, work, next) == 0; /* else go on with fewer */
        }
        spent(worker, STAGE_READ);
    }
    pthread_mutex_unlock(&pipeline->cutting);
    return wanted;
}

/* False if the batch gets no window. One that failed has the rows before the failure, and ends the input. */
static bool pass_halo(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    Batch *batch = &worker->batch;
    if (pipeline->input_ended) {
        worker->error.kind = ERROR_NONE;
        return false;
    }
    uint64_t room = pipeline->job->reader->limits.limit - pipeline->halo.rows_read;
    if (batch->rows && batch->rows >= room) {
        batch->rows = room;
        batch->last = true;
        worker->error.kind = ERROR_NONE; /* it lies past the limit */
    }
    batch->last &= !worker->error.kind;
    Error *err = &worker->error;
    bool gathers = worker->may_wait && !err->kind && halo_wants_more(&pipeline->halo, batch);
    bool passed = (batch->rows || buffer_reset(&batch->records, batch->lead, err)) &&
                  (gathers ? halo_gather(&pipeline->halo, batch, err)
                           : halo_pass(&pipeline->halo, batch, &worker->window, &worker->places, err));
    worker->before_window = pipeline->last_computed;
    if (passed && !gathers && worker->window.count)
        pipeline->last_computed = halo_place(&worker->places, batch, worker->window.count - 1);
    pipeline->input_ended = batch->last || err->kind;
    if (pipeline->input_ended)
        stop(pipeline);
    return passed && !gathers;
}

static const uint8_t *take_carry(Relay *self, STRING *text)
{
    Worker *worker = (Worker *)self;
    spent(worker, STAGE_RUN);
    await_turn(worker, TURN_CARRY);
    worker->has_taken = true;
    Carry taken = worker->pipeline->carry;
    worker->pipeline->carry = worker->carry;
    worker->carry = taken;
    *text = (STRING){taken.text.data, taken.text.size};
    return taken.states.data;
}

static bool give_carry(Relay *self, const uint8_t *states, Error *err)
{
    Worker *worker = (Worker *)self;
    worker->has_given = carry_set(&worker->pipeline->carry, worker->pipeline->job->program, states, err);
    if (worker->has_given)
        end_turn(worker, TURN_CARRY, STAGE_RUN);
    return worker->has_given;
}

/* A batch that had no window, or failed before it gave its carry, leaves the next the carry that it got. */
static void pass_unused_carry(Worker *worker)
{
    if (!worker->has_taken) {
        await_turn(worker, TURN_CARRY);
    } else if (!worker->has_given) {
        Carry taken = worker->carry;
        worker->carry = worker->pipeline->carry;
        worker->pipeline->carry = taken;
    }
    if (!worker->has_given)
        end_turn(worker, TURN_CARRY, STAGE_RUN);
    worker->has_taken = worker->has_given = false;
}

/* `row` counts from the window's first; a run may have ended at -1. */
static void locate(Worker *worker, int64_t row)
{
    Place place = row < 0 ? worker->before_window : halo_place(&worker->places, &worker->batch, (uint64_t)row);
    reader_locate(worker->pipeline->job->reader, place, &worker->error);
}

static void explain_failure(Worker *worker, Outcome outcome, bool folded_before)
{
    const CheckMessage *message = &worker->pipeline->job->program->messages[outcome.check];
    bool is_given = folded_before && !outcome.row;
    error_set(&worker->error, is_given ? ERROR_USAGE : ERROR_DATA, "%s", message->problem);
    if (message->column_count)
        error_in_column(&worker->error, message->columns[message->column_count > 1 ? outcome.element : 0]);
    if (is_given)
        error_prepend(&worker->error, "--before: ");
    else
        locate(worker, outcome.row - folded_before);
}

/* Sets `good_rows` to those that the results have: all, or those before the first failed check. */
static bool run(Worker *worker, size_t *good_rows)
{
    const Job *job = worker->pipeline->job;
    const Backend *backend = worker->pipeline->backend;
    Window window = worker->window;
    Error *err = &worker->error;
    bool folds_before = job->folds_before && window.count && !window.first_row;
    bool ends_run = job->program->folding == FOLDING_BY_RUN && window.ends_input && window.first_row;
    bool has_work = (window.count || ends_run) && program_has_work(job->program);
    window.first -= folds_before;
    window.first_row -= folds_before;
    window.count += folds_before;
    Outcome outcome = {.rows = window.count};
    if (!worker->runner && !(backend->open_runner(backend, &worker->runner, err) &&
                             results_open(&worker->results, job->program, backend->memory, err)))
        return false;
    if (!results_prepare(&worker->results, &window, err) ||
        (has_work &&
         !worker->runner->run(worker->runner, &window, &worker->relay, worker->results.outputs, &outcome, err)))
        return false;
    if (outcome.failed)
        explain_failure(worker, outcome, folds_before);
    if (folds_before)
        results_drop_first(&worker->results);
    *good_rows = outcome.rows - (folds_before && outcome.rows);
    return true;
}

static void encode(Worker *worker, size_t good_rows)
{
    const Job *job = worker->pipeline->job;
    Rows rows = {.tables = worker->results.tables,
                 .text = worker->window.text,
                 .count = good_rows,
                 .first_row = worker->window.first_row,
                 .files_opened = worker->batch.start.file + 1,
                 .last = worker->batch.last && !worker->error.kind};
    if (!results_select(&worker->results, job, &rows, &worker->error))
        return;
    if (!job->writer) {
        worker->encoded.rows = rows.kept_count;
    } else if (!job->writer->encode(job->writer, &rows, &worker->encoded, &worker->error) &&
               worker->error.kind == ERROR_DATA) {
        int64_t row = (int64_t)rows_kept_at(&rows, worker->encoded.rows);
        if (job->run_ends != NO_OUTPUT)
            row = ((const int64_t *)worker->results.outputs[job->run_ends])[row] - (int64_t)rows.first_row;
        locate(worker, row);
    }
}

static void write_out(Worker *worker)
{
    Pipeline *pipeline = worker->pipeline;
    STRING bytes = worker->encoded.bytes;
    if (pipeline->error.kind)
        return;
    pipeline->rows_kept += worker->encoded.rows;
    if (sink_write(pipeline->sink, bytes.bytes, bytes.length, &pipeline->error) && worker->error.kind)
        pipeline->error = worker->error;
    if (pipeline->error.kind)
        stop(pipeline);
}

static void *work(void *context)
{
    Worker *worker = context;
    const Reader *reader = worker->pipeline->job->reader;
    while (cut(worker)) {
        if (!worker->error.kind)
            reader->decode(reader, &worker->batch, &worker->error);
        spent(worker, STAGE_DECODE);

        await_turn(worker, TURN_HALO);
        bool has_window = pass_halo(worker);
        end_turn(worker, TURN_HALO, STAGE_DECODE);

        size_t good_rows = 0;
        bool ran = has_window && run(worker, &good_rows);
        spent(worker, STAGE_RUN);
        if (program_folds(worker->pipeline->job->program))
            pass_unused_carry(worker);

        worker->encoded.bytes.length = worker->encoded.rows = 0;
        if (ran)
            encode(worker, good_rows);
        if (worker->error.kind)
            stop(worker->pipeline);
        spent(worker, STAGE_ENCODE);

        await_turn(worker, TURN_WRITE);
        write_out(worker);
        end_turn(worker, TURN_WRITE, STAGE_WRITE);
    }
    return NULL;
}

static void close_worker(Worker *worker, Totals *totals)
{
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        totals->seconds[stage] += worker->seconds[stage];
    if (worker->runner)
        worker->runner->close(worker->runner);
    results_close(&worker->results);
    batch_free(&worker->batch);
    buffer_free(&worker->places);
    carry_free(&worker->carry);
    buffer_free(&worker->encoded.buffer);
    for (Turn turn = 0; turn < TURN_COUNT; turn++)
        sem_destroy(&worker->turns[turn]);
}

static void run_workers(Pipeline *pipeline, Totals *totals)
{
    const Backend *backend = pipeline->backend;
    for (unsigned i = 0; i < backend->threads; i++) {
        Worker *worker = &pipeline->workers[i];
        worker->relay = (Relay){take_carry, give_carry};
        worker->pipeline = pipeline;
        worker->batch.records.allocator = backend->memory;
        worker->batch.text.allocator = pipeline->job->program->reads_text ? backend->memory : NULL;
        for (Turn turn = 0; turn < TURN_COUNT; turn++)
            sem_init(&worker->turns[turn], 0, i == 0);
    }
    pipeline->started = 1;
    work(&pipeline->workers[0]);
    /* That worker saw `stopping` with the lock held, so no more will be started. */
    for (unsigned i = 1; i < pipeline->started; i++)
        pthread_join(pipeline->workers[i].thread, NULL);
    *totals = (Totals){pipeline->halo.rows_read, pipeline->rows_kept, pipeline->batches, pipeline->started, {0}};
    for (unsigned i = 0; i < backend->threads; i++)
        close_worker(&pipeline->workers[i], totals);
}

bool pipeline_run(const Job *job, const Backend *backend, Sink *sink, Totals *totals, Error *err)
{
    const Writer *writer = job->writer;
    Pipeline pipeline = {.job = job,
                         .backend = backend,
                         .sink = sink,
                         .workers = calloc(backend->threads, sizeof(Worker)),
                         .cutting = PTHREAD_MUTEX_INITIALIZER};
    if (!pipeline.workers)
        return fail_no_memory(err);
    if (halo_open(&pipeline.halo, job, &pipeline.error) &&
        carry_set(&pipeline.carry, job->program, NULL, &pipeline.error) &&
        (!writer || sink_write(sink, writer->header.bytes, writer->header.length, &pipeline.error)))
        run_workers(&pipeline, totals);
    halo_close(&pipeline.halo);
    carry_free(&pipeline.carry);
    free(pipeline.workers);
    *err = pipeline.error;
    return !err->kind && (!writer || !writer->finish || writer->finish(writer, sink, err));
}
