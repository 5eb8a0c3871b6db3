/* engine/task.h: one worker's means of running a program, and room for what it gives. */
#pragma once

#include "engine/results.h"

/* Starts zeroed. */
typedef struct {
    Runner *runner;
    Results results;
} Task;

/* Opens the runner if this is the first time. */
MUST_CHECK bool task_open(Task *task, const Backend *backend, Error *err);

/* Opens, and runs the program unless there is nothing to do. */
MUST_CHECK bool task_run(Task *task, const Backend *backend, const Slice *slice, CarryExchange *exchange,
                         Outcome *outcome, Error *err);

/* The same in two steps, for an open runner that has a device. The second is needed only if the host wants the rows. */
MUST_CHECK bool task_run_on_device(Task *task, const Slice *slice, CarryExchange *exchange, Outcome *outcome,
                                   Error *err);
MUST_CHECK bool task_fetch(Task *task, Slice slice, size_t rows, Error *err);

void task_close(Task *task);
