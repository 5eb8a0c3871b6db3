/* engine/stages/staged.h: takes a slice through the job's passes, before its program.
 *
 * Each pass has turns of its own, so different batches can be in different passes. A pass computes each row once. If
 * later passes look ahead, it works that far ahead of the slice's own rows. With a lead of 2 and a history of 3:
 *
 *     records        a [b c d] e f          d [e f g] h i
 *     computed             d   e f                g   h i
 *     from history   a  b c                 d  e f
 *
 * If a pass fails at a row, the later passes and the program stop short of that row, as they do at bad input.
 */
#pragma once

#include "engine/carry_handle.h"
#include "engine/group/grouped.h"
#include "engine/stages/sequences.h"

#include <stdatomic.h>

/* What one pass hands from batch to batch. */
typedef struct {
    Turns turns;
    SharedCarry carry; /* of a program; touched only during `turns` */
    GroupStore groups; /* of a program under --by; touched only during `turns` */
    Buffer states;     /* of a sequencer; touched only during `turns` */
    Turns history_turns;
    ColumnHistory history; /* touched only during `history_turns` */
} SharedPass;

/* What all the workers share. Starts zeroed. */
typedef struct {
    const Job *job;
    const Backend *backend;
    SharedPass *passes;
    _Atomic uint64_t failed_batch; /* a batch that failed in a pass, whose states are then of no use; or UINT64_MAX */
    size_t *rows_repeated;         /* the most of any sequencer in batch n, at index n modulo the number of threads */
} SharedStages;

typedef struct {
    CarryHandle carry;
    GroupedBatch grouped;
    Results results;
} WorkerPass;

/* One worker's side of the passes. Starts zeroed, and keeps its memory from batch to batch. */
typedef struct {
    SharedStages *shared;
    WorkerPass *passes;
    Columns columns;
    Buffer packed; /* the records of the program that runs now */
    SequenceBatch sequences;
    double waited; /* seconds spent waiting for turns, apart from those of the carries */
} StagedBatch;

typedef struct WorkerBatch WorkerBatch;

/* Close `shared` even if this fails. */
MUST_CHECK bool shared_stages_open(SharedStages *shared, const Job *job, const Backend *backend, Error *err);

void shared_stages_close(SharedStages *shared);

/* Close the worker's batch even if this fails. */
MUST_CHECK bool staged_open(WorkerBatch *work, SharedStages *shared, Error *err);

/* Runs the passes, and sets the batch's `input` to what its program is to run on. Call it for every batch, since others
 * wait for their turns. False if the program has nothing to run on; any failure is left in the batch's error. */
bool staged_run(WorkerBatch *work, uint64_t number, bool has_slice);

/* Returns the seconds that the worker has spent waiting for turns. */
double staged_close(StagedBatch *staged);
