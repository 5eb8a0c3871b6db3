/* formats/columnar/task_pool.h: threads that take numbered tasks from a queue. A thread that waits for tasks takes some
 * meanwhile.
 */
#pragma once

#include "base/error.h"

typedef struct TaskPool TaskPool;

typedef bool TaskFunction(void *context, size_t index, Error *err);

/* Calls `function` for each index below `count`. The caller sets the first three members, and zeroes the others. */
typedef struct TaskSet {
    TaskFunction *function;
    void *context;
    size_t count;

    size_t started, ended;
    size_t failed; /* the lowest index that has failed, if `error` is set */
    Error error;
    struct TaskSet *next;
} TaskSet;

/* Threads start as they are needed, up to `threads`. With none, or if none can start, waiting threads do all the work.
 */
MUST_CHECK bool task_pool_open(unsigned threads, TaskPool **pool, Error *err);

/* Queues `tasks`, which must stay where they are until `task_pool_wait` has returned. */
void task_pool_add(TaskPool *pool, TaskSet *tasks);

bool task_pool_is_done(TaskPool *pool, const TaskSet *tasks);

/* Returns once all of `tasks` have ended, with the error of the first that failed. */
MUST_CHECK bool task_pool_wait(TaskPool *pool, TaskSet *tasks, Error *err);

/* Adds tasks and waits for them. A task may call it too. With a NULL `pool`, they run in order on this thread. */
MUST_CHECK bool task_pool_run(TaskPool *pool, TaskFunction *function, void *context, size_t count, Error *err);

/* All tasks must have been waited for. `pool` may be NULL. */
void task_pool_close(TaskPool *pool);
