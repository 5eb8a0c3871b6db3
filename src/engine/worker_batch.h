/* engine/worker_batch.h: a batch, and all that one worker makes of it on the way to the output. */
#pragma once

#include "engine/group/grouped.h"
#include "engine/job.h"
#include "engine/row_positions.h"
#include "engine/stages/staged.h"
#include "engine/turns.h"
#include "program/device.h"

/* What a device has of the batch and the host has not. Only engine/device_steps.c changes it during a batch. */
typedef struct {
    TextOutcome parsed;
    size_t unfetched_rows; /* leading rows that were parsed on the device and not copied back */
    size_t text_size;      /* bytes of the batch's text that are on the device; 0 if the host parsed the batch */
    size_t rows_to_print;  /* rows of results that wait on the device to be printed */
    Results *results;      /* where the host has those rows, or would fetch them to */
} OnDevice;

/* A batch's turn to start going straight to a device. */
typedef struct {
    const Turns *turns; /* NULL once the turn has ended, or if the batch has none */
    uint64_t number;    /* of the batch, among those that go straight to a device */
} FeedTurn;

static inline void feed_turn_end(FeedTurn *turn)
{
    if (turn->turns)
        turns_end(turn->turns, turn->number);
    turn->turns = NULL;
}

/* Starts zeroed, and keeps its memory from batch to batch. */
struct WorkerBatch {
    const Job *job;
    const Backend *backend;
    Batch batch;
    Error error; /* the earliest error known in the batch; the rows before it still go on to be written */

    Slice slice;            /* the rows to compute; set by the halo */
    RowPositions positions; /* where the slice's rows came from; set by the halo */

    StagedBatch staged; /* used only if the job has passes; the pipeline opens it */
    Slice input;        /* what the job's program runs on: the slice, or what the passes made of it */

    Results results;      /* of the job's program */
    GroupedBatch grouped; /* used only under --by; the pipeline opens it */
    OnDevice device;
    FeedTurn feed_turn; /* set by the pipeline */

    Rows rows;       /* the results, as the writer takes them */
    Buffer kept;     /* the memory of `rows.kept` */
    Encoded encoded; /* the bytes to write */
    bool has_more;   /* some rows are still to be encoded, once those bytes are written */

    uint64_t host_parsed_bytes;  /* summed over all the worker's batches */
    uint64_t host_printed_bytes; /* summed over all the worker's batches */
};

/* Whether the back end parses the records and the host needs none of them, unless something fails. */
bool records_stay_on_device(const Job *job, const Backend *backend);

/* Chooses the kind of memory for each buffer: pinned, if it will be copied to or from a device. */
void worker_batch_open(WorkerBatch *work, const Job *job, const Backend *backend);

/* Empties the worker's batch before the next one is read. */
void worker_batch_clear(WorkerBatch *work);

/* Points the results' table of records at the input's own, in place of those that the passes made. */
void worker_batch_restore_records(WorkerBatch *work, Results *results);

/* Sets `rows` to the first `count` rows of `results`, and finds which of them are kept. */
MUST_CHECK bool worker_batch_select(WorkerBatch *work, const Results *results, size_t count);

/* Sets the batch's error to `message`, for that `element` of an array. */
void describe_failure(WorkerBatch *work, const CheckMessage *message, size_t element);

/* Sets the batch's error to the message of the check of `program` that `outcome` says has failed. */
void describe_failed_check(WorkerBatch *work, const Program *program, Outcome outcome);

/* Starts the error's message with the file and line of `row`. Rows count from the slice's first, and may be -1. */
void locate_error(WorkerBatch *work, int64_t row);

/* Starts the error's message with the file and line where the run ends whose results are in `result_row`. */
void locate_run_error(WorkerBatch *work, size_t result_row);

void worker_batch_close(WorkerBatch *work);
