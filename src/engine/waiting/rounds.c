#include "engine/waiting/rounds.h"

#include "engine/waiting/waiting_rows.h"

#include <stdlib.h>
#include <sys/param.h>

/* The memory for waiting rows, over all the rounds. Small batches get a budget to match. */
enum { BUDGET_BYTES = 64 << 20, BUDGET_PER_BATCH_ROW = 1024 };

typedef struct {
    Job job;
    const Backend *backend;
    Watcher *watcher;
    WaitingRows waiting; /* takes the round's rows */
    Totals totals;
    pthread_t thread;
} Round;

static void *run_round(void *context)
{
    Round *round = context;
    Error error = {0};
    bool ok = pipeline_run(&round->job, round->backend, NULL, round->watcher, &round->totals, &error);
    waiting_rows_end(&round->waiting, ok ? NULL : &error);
    return NULL;
}

/* Takes the counts of the input from an earlier round, and adds its times. */
static void add_totals(Totals *totals, const Totals *earlier)
{
    totals->rows_read = earlier->rows_read;
    totals->batches = earlier->batches;
    totals->host_parsed_bytes = earlier->host_parsed_bytes;
    totals->threads = MAX(totals->threads, earlier->threads);
    totals->seconds[PHASE_READ] = 0; /* a later round spends that time waiting */
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        totals->seconds[phase] += earlier->seconds[phase];
}

static bool start_round(Round *round, Reader *upstream, const Job *whole, Error *err)
{
    size_t batch_rows = MIN(whole->reader->limits.batch_rows, BUDGET_BYTES / BUDGET_PER_BATCH_ROW),
           budget = batch_rows ? batch_rows * BUDGET_PER_BATCH_ROW : BUDGET_BYTES;
    bool is_live = upstream == whole->reader ? !reader_total_bytes(upstream) : ((WaitingRows *)upstream)->is_live;
    round->job.reader = upstream;
    round->job.waiting = &round->waiting;
    if (!waiting_rows_open(&round->waiting, round->job.handover, upstream, budget / whole->earlier_count, is_live, err))
        return false;
    int problem = pthread_create(&round->thread, NULL, run_round, round);
    return !problem || fail(err, ERROR_SYSTEM, "cannot start a thread: %s", strerror(problem));
}

bool rounds_run(const Job *job, const Backend *backend, Sink *sink, Watcher *watcher, Totals *totals, Error *err)
{
    if (!job->earlier_count)
        return pipeline_run(job, backend, sink, watcher, totals, err);
    Round *rounds = calloc(job->earlier_count, sizeof *rounds);
    if (!rounds)
        return fail_no_memory(err);
    Job last = *job;
    size_t started = 0;
    for (; started < job->earlier_count; started++) {
        Round *round = &rounds[started];
        *round = (Round){job->earlier[started], backend->earlier[started], .watcher = started ? NULL : watcher};
        if (!start_round(round, last.reader, job, err)) {
            waiting_rows_close(&round->waiting);
            break;
        }
        last.reader = &round->waiting.reader;
    }
    bool ok = started == job->earlier_count && pipeline_run(&last, backend, sink, NULL, totals, err);
    if (!ok)
        reader_cancel(last.reader);
    for (size_t i = started; i--;) {
        pthread_join(rounds[i].thread, NULL);
        add_totals(totals, &rounds[i].totals);
        waiting_rows_close(&rounds[i].waiting);
    }
    free(rounds);
    return ok;
}
