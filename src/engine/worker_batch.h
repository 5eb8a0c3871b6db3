/* engine/worker_batch.h: a batch, and all that one worker makes of it out of turn. Its memory is kept from batch to
 * batch. */
#pragma once

#include "engine/carry_handle.h"
#include "engine/device_rows.h"
#include "engine/group/grouped.h"
#include "engine/row_positions.h"

/* Starts zeroed, but for `grouped` under --by. */
typedef struct {
    const Job *job;
    Batch batch;
    Error error; /* the earliest that is known in the batch; the rows before it still go on */

    /* Set by the halo. */
    Slice slice;
    RowPositions positions;

    ParsedOnDevice parsed;
    Task task;
    GroupedBatch grouped;
    Rows rows;
    struct {
        Results *results; /* where the host has them, or would fetch them to; NULL if none are due */
        size_t count;
    } printing; /* of rows that are on the device */
    Encoded encoded;
    bool has_more;                                  /* rows to encode, once those bytes are written */
    uint64_t host_parsed_bytes, host_printed_bytes; /* over all its batches */
} WorkerBatch;

void worker_batch_open(WorkerBatch *work, const Job *job, const Backend *backend);

/* Before each batch. */
void worker_batch_clear(WorkerBatch *work);

void step_decode(WorkerBatch *work, const Backend *backend);

/* Shows the job's sampler the rows of the slice that it wants. Call it in input order. */
MUST_CHECK bool step_sample(WorkerBatch *work);

/* Runs the program over the slice, and selects the rows to write. False if there are none to encode. */
bool step_compute(WorkerBatch *work, const Backend *backend, CarryHandle *handle);

/* Instead of that, after the input: computes the open runs of the ledger's `ids`. */
bool step_end_runs(WorkerBatch *work, const Backend *backend, const uint32_t *ids, size_t count);

void step_encode(WorkerBatch *work);
void worker_batch_close(WorkerBatch *work);
