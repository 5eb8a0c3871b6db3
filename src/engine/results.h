/* engine/results.h: what a program gives for one slice, and the rows of it that are kept. */
#pragma once

#include "engine/job.h"
#include "program/backend.h"

/* One worker's, kept from batch to batch. */
typedef struct {
    const Program *program;
    Buffer *buffers; /* one for each of the program's outputs */
    void **outputs;  /* their data, as a runner takes it */
    Column *tables;  /* the records, then the outputs, as a writer takes them */
    Buffer kept;
} Results;

/* Close them even if this fails. */
MUST_CHECK bool results_open(Results *results, const Program *program, const Allocator *memory, Error *err);

/* Makes room for the slice's outputs. */
MUST_CHECK bool results_prepare(Results *results, const Slice *slice, Error *err);

/* Sets `kept` and `kept_count`, among the first `rows->count`. Rows that are only counted are not listed. */
MUST_CHECK bool results_select(Results *results, const Job *job, Rows *rows, Error *err);

void results_close(Results *results);
