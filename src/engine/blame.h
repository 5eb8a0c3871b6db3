/* engine/blame.h: words a cargo's error, and says where in the input it lies. */
#pragma once

#include "engine/worker_batch.h"

/* For a failed check of `program`. */
void describe_failed_check(WorkerBatch *work, const Program *program, Outcome outcome);

/* These put the place before the message. `row` counts from the slice's first; a run may have ended at -1. */
void locate_error(WorkerBatch *work, int64_t row);
void locate_run_error(WorkerBatch *work, size_t result_row);
