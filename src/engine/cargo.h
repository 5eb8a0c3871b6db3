/* engine/cargo.h: a batch, and all that one worker makes of it out of turn. Its memory is kept from batch to batch. */
#pragma once

#include "engine/baton.h"
#include "engine/device_rows.h"
#include "engine/group/grouped.h"
#include "engine/places.h"

/* Starts zeroed, but for `grouped` under --by. */
typedef struct {
    const Job *job;
    Batch batch;
    Error error; /* the earliest that is known in the batch; the rows before it still go on */

    /* Set by the halo. */
    Slice slice;
    Places places;

    ParsedOnDevice parsed;
    Task task;
    Grouped grouped;
    Rows rows;
    struct {
        Results *results; /* where the host has them, or would fetch them to; NULL if none are due */
        size_t count;
    } printing; /* of rows that are on the device */
    Encoded encoded;
    bool has_more;                                  /* rows to encode, once those bytes are written */
    uint64_t host_parsed_bytes, host_printed_bytes; /* over all its batches */
} Cargo;

void cargo_open(Cargo *cargo, const Job *job, const Backend *backend);

/* Before each batch. */
void cargo_clear(Cargo *cargo);

void cargo_decode(Cargo *cargo, const Backend *backend);

/* Shows the job's sampler the rows of the slice that it wants. Call it in input order. */
MUST_CHECK bool cargo_sample(Cargo *cargo);

/* Runs the program over the slice, and selects the rows to write. False if there are none to encode. */
bool cargo_compute(Cargo *cargo, const Backend *backend, Baton *baton);

/* Instead of that, after the input: computes the open runs of the ledger's `groups`. */
bool cargo_end_runs(Cargo *cargo, const Backend *backend, const uint32_t *groups, size_t count);

void cargo_encode(Cargo *cargo);
void cargo_close(Cargo *cargo);
