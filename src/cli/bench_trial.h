/* cli/bench_trial.h: one program on one back end and one slice of records, run, checked and timed. */
#pragma once

#include "engine/results.h"

/* One program's run on one back end. Starts zeroed. Close it even if a step fails. */
typedef struct {
    CarryExchange exchange; /* gives the slice a carry of zeros, and drops the carry that comes back */
    const uint8_t *zeros;
    Backend *backend; /* borrowed */
    Results results;
    Buffer records; /* a copy of the records in the back end's own kind of memory, if it has one */
    Buffer copy;    /* where the host's timed copy of the records goes */
    Slice slice;
    size_t rows_out;
} Trial;

/* How the repeats of one measurement varied, in seconds. */
typedef struct {
    double median, least, most;
} Spread;

typedef struct {
    Spread kernels;
    Spread copy;  /* a plain copy of the records, in the memory where the kernels run */
    Spread total; /* from records in the host's memory to results there */
} Timings;

/* Sorts `seconds`. */
Spread spread_of(double *seconds, size_t count);

/* Whether two results are the same. F64s may differ by `tolerance`. */
bool values_agree(ScalarType type, F64 tolerance, const uint8_t *a, const uint8_t *b);

/* Runs the program once. The slice's records must outlast the trial. */
MUST_CHECK bool trial_start(Trial *trial, const Program *program, const Slice *slice, Error *err);

/* Fails unless the scalar loops give the same results. */
MUST_CHECK bool trial_verify(Arena *arena, const Trial *trial, Error *err);

/* Times `repeats` more runs of a trial that has been started. */
MUST_CHECK bool trial_time(Arena *arena, Trial *trial, size_t repeats, Timings *timings, Error *err);

void trial_close(Trial *trial);
