/* plan/notes/row_counter.h: counts the input's first rows for which a flag is true.
 *
 * A small program of its own computes the flag, on the CPU, as those rows stream past. So a note that rests on the
 * count makes no pipe wait, and is the same on every back end and at every batch size.
 */
#pragma once

#include "engine/job.h"

typedef struct {
    Sampler base;
    Backend *backend;
    uint64_t count; /* complete once the job has run */
} RowCounter;

/* Adds a counter of `rows` rows to the job's samplers. `flag` is a single bool of the job's program, which must be
 * finished. */
MUST_CHECK bool row_counter_plan(Job *job, Value flag, uint64_t rows, const char *isa, RowCounter **counter,
                                 Error *err);

/* A program for a Sampler, whose outputs are `values` of the job's program. None may need a stage. */
const Program *sampler_program(const Job *job, const Value *values, size_t count);
