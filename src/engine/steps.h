/* engine/steps.h: what a worker does with a batch between reading and writing it, in this order. Each step works on the
 * host, or hands over to device_steps.h or group/grouped_steps.h. A failure is left in the batch's error. */
#pragma once

#include "engine/carry_handle.h"
#include "engine/worker_batch.h"

/* Reads what the reader left unread of the batch, unless taking it has failed. */
void step_fetch(WorkerBatch *work);

/* Turns the batch's bytes into records, unless reading them has failed. */
void step_decode(WorkerBatch *work);

/* Shows the job's samplers the rows of the slice that they want. Call it for the batches in input order. */
MUST_CHECK bool step_sample(WorkerBatch *work);

/* Runs the job's passes, if it has any. Call it for every batch, with its number. False if the program is not to run.
 */
bool step_run_passes(WorkerBatch *work, uint64_t number, bool has_slice);

/* Runs the program over the slice, and selects the rows to write. False if there are none to encode. */
bool step_compute(WorkerBatch *work, CarryHandle *carry);

/* Turns the selected rows into bytes. While `has_more` is set afterwards, write those bytes and call it again. */
void step_encode(WorkerBatch *work);

/* Fails if the records were mapped and the file has shrunk, which leaves zeros in their place. Call it after they are
 * used, and before anything that came of them is written or reported. */
MUST_CHECK bool step_check_mapping(const WorkerBatch *work, Error *err);
