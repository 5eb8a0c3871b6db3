/* engine/group/grouped_steps.h: a worker's step of computing, under --by. A failure is left in the batch's error. */
#pragma once

#include "engine/worker_batch.h"

/* For a job with no passes: finds the groups of the slice's rows. Call it for every batch, since others wait for its
 * turn. False if there is nothing to compute. */
bool grouped_step_find(WorkerBatch *work, uint64_t number, bool has_slice);

/* Computes the slice's rows, each within its group, and selects those to write. False if there are none to encode. */
bool grouped_step_compute(WorkerBatch *work);

/* After the input: computes the runs that are still open in the store's groups `ids`. False if none is to be encoded.
 */
bool grouped_step_end_runs(WorkerBatch *work, const uint32_t *ids, size_t count);
