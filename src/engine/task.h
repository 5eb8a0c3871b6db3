/* engine/task.h: one worker's means of running a program, and room for what it gives. */
#pragma once

#include "engine/results.h"

/* Starts zeroed. */
typedef struct {
    Runner *runner;
    Results results;
} Task;

/* Opens the runner if this is the first time, and makes room for the window's outputs. */
MUST_CHECK bool task_prepare(Task *task, const Backend *backend, const Window *window, Error *err);

/* Prepares, and runs the program unless there is nothing to do. */
MUST_CHECK bool task_run(Task *task, const Backend *backend, const Window *window, Relay *relay, Outcome *outcome,
                         Error *err);

void task_close(Task *task);
