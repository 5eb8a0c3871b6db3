/* engine/results.h: runs a program over one slice, and holds what the program gives. */
#pragma once

#include "batch/column.h"
#include "program/backend.h"

/* One worker's results of one program. Starts zeroed, and keeps its memory from batch to batch. */
typedef struct {
    const Program *program;
    Runner *runner;  /* NULL until `results_open_runner` */
    Buffer *buffers; /* one for each of the program's outputs */
    void **outputs;  /* the buffers' data, as a runner takes it */
    Column *tables;  /* the records, then the outputs, as a writer takes them */
} Results;

/* Opens results that the caller will fill itself. Close them even if this fails. */
MUST_CHECK bool results_open(Results *results, const Program *program, const Allocator *memory, Error *err);

/* Opens results and a runner for the back end's program. Later calls do nothing. Close them even if this fails. */
MUST_CHECK bool results_open_runner(Results *results, const Backend *backend, Error *err);

/* Makes room for the slice's outputs, and points the tables at them and at the slice's records. */
MUST_CHECK bool results_prepare(Results *results, const Slice *slice, Error *err);

/* Runs the back end's program over the slice, into the host's memory. Opens the runner if need be. */
MUST_CHECK bool results_compute(Results *results, const Backend *backend, const Slice *slice, CarryExchange *exchange,
                                Outcome *outcome, Error *err);

/* Runs the program on an open runner that has a device, and leaves the outputs on the device. */
MUST_CHECK bool results_compute_on_device(Results *results, const Slice *slice, CarryExchange *exchange,
                                          Outcome *outcome, Error *err);

/* Copies to the host the first `rows` results that `results_compute_on_device` left for the slice. */
MUST_CHECK bool results_fetch(Results *results, Slice slice, size_t rows, Error *err);

void results_close(Results *results);
