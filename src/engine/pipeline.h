/* engine/pipeline.h: streams the input through a job.
 *
 * A worker takes a batch through every phase. Those marked * take batches in input order; the rest overlap freely.
 *
 *     chunk* -> fetch -> stitch* -> decode -> halo* -> stages -> run, and pass the carry* -> encode -> write*
 *
 * So memory is bounded by the number of workers, and the first error to reach `write` is the first in the input.
 * Fetches that go straight to a device also start in input order.
 */
#pragma once

#include "engine/job.h"
#include "program/backend.h"

typedef enum { PHASE_READ, PHASE_DECODE, PHASE_RUN, PHASE_ENCODE, PHASE_WRITE, PHASE_COUNT } Phase;

/* What a run did, for --stats and --count. */
typedef struct {
    uint64_t rows_read, rows_kept, batches;
    unsigned threads;            /* how many were started */
    double seconds[PHASE_COUNT]; /* summed over the threads */
    uint64_t host_parsed_bytes;  /* text that the host parsed, not a device */
    uint64_t host_printed_bytes; /* bytes of rows that the host encoded, not a device */
    const Backend *backend;      /* that took the last batch */
} Totals;

/* Moves a job from one back end to another between batches. Only the halo and the carry go from batch to batch, and
 * they are the same on each, unless the job has groups or passes. */
struct Chooser {
    /* Gives the back end for the next chunk, while no other thread uses the reader. `totals` has the times and the
     * host's bytes of the batches that have ended. */
    const Backend *(*choose)(Chooser *self, const Backend *current, const Totals *totals);
    unsigned most_threads; /* that any of its back ends has */
};

/* Is called after each chunk is taken, while no other thread uses the reader. */
typedef struct Watcher Watcher;
struct Watcher {
    void (*notice)(Watcher *self);
};

/* The most threads that a job which starts on `backend` works on. */
unsigned pipeline_worker_count(const Job *job, const Backend *backend);

/* Uses up to `pipeline_worker_count` threads, the caller's among them. On bad data, the rows before it are written.
 * `watcher` may be NULL. */
MUST_CHECK bool pipeline_run(const Job *job, const Backend *backend, Sink *sink, Watcher *watcher, Totals *totals,
                             Error *err);
