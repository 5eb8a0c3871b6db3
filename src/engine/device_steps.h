/* engine/device_steps.h: a worker's steps where a device parses or prints. Rows come to the host only as far as it
 * needs them. A failure is left in the batch's error. */
#pragma once

#include "engine/worker_batch.h"

/* Does the reader's `fetch` for a direct chunk: sends it from the file to the device, which parses it. It may end
 * the feed turn early. False with no error if the host must fetch the batch. */
bool device_read(WorkerBatch *work);

/* Does the reader's `decode` on the device. False with no error if the host must decode the batch. */
bool device_parse(WorkerBatch *work);

/* Copies to the host the parsed rows and the text that only the device has, if there are any. */
MUST_CHECK bool device_fetch_records(WorkerBatch *work);

/* Runs the program over the slice, and leaves the results on the device to be printed. If a check fails, the rows
 * before it are fetched instead, for the host to print. */
MUST_CHECK bool device_compute(WorkerBatch *work, CarryExchange *exchange, Outcome *outcome);

/* Hands on the first `count` rows of `results`, which the host has: uploads them if the device prints, and else selects
 * them on the host. */
MUST_CHECK bool device_or_host_select(WorkerBatch *work, Results *results, size_t count);

/* Prints the rows that wait on the device. False if the device declines: the rows are then selected on the host. */
bool device_print(WorkerBatch *work);
