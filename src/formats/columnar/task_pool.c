#include "formats/columnar/task_pool.h"

#include <pthread.h>
#include <stdlib.h>

struct TaskPool {
    pthread_mutex_t lock; /* guards all below, and the queued sets */
    pthread_cond_t has_tasks, has_ended;
    TaskSet *queue; /* the sets with tasks that have not started, oldest first */
    bool is_closing;
    unsigned most, started, idle;
    pthread_t threads[];
};

bool task_pool_open(unsigned threads, TaskPool **pool, Error *err)
{
    *pool = calloc(1, sizeof(TaskPool) + threads * sizeof(pthread_t));
    if (!*pool)
        return fail_no_memory(err);
    **pool = (TaskPool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, .most = threads};
    return true;
}

/* The link in the queue that points to `tasks`; with NULL, the link at its end. */
static TaskSet **link_to(TaskPool *pool, const TaskSet *tasks)
{
    TaskSet **link = &pool->queue;
    while (*link != tasks)
        link = &(*link)->next;
    return link;
}

/* Runs the next of `tasks`. The lock is held before and after. */
static void run_next(TaskPool *pool, TaskSet *tasks)
{
    size_t index = tasks->started++;
    if (tasks->started == tasks->count)
        *link_to(pool, tasks) = tasks->next;
    pthread_mutex_unlock(&pool->lock);
    Error error;
    error.kind = ERROR_NONE;
    bool ok = tasks->function(tasks->context, index, &error);
    pthread_mutex_lock(&pool->lock);
    if (!ok && (!tasks->error.kind || index < tasks->failed)) {
        tasks->error = error;
        tasks->failed = index;
    }
    if (++tasks->ended == tasks->count)
        pthread_cond_broadcast(&pool->has_ended);
}

static void *serve(void *context)
{
    TaskPool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (pool->queue) {
            run_next(pool, pool->queue);
            continue;
        }
        pool->idle++;
        pthread_cond_wait(&pool->has_tasks, &pool->lock);
        pool->idle--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void task_pool_add(TaskPool *pool, TaskSet *tasks)
{
    if (!tasks->count)
        return;
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = tasks;
    for (size_t served = pool->idle; served < tasks->count && pool->started < pool->most; served++)
        pool->started += pthread_create(&pool->threads[pool->started], NULL, serve, pool) == 0;
    pthread_cond_broadcast(&pool->has_tasks);
    pthread_mutex_unlock(&pool->lock);
}

bool task_pool_is_done(TaskPool *pool, const TaskSet *tasks)
{
    pthread_mutex_lock(&pool->lock);
    bool is_done = tasks->ended == tasks->count;
    pthread_mutex_unlock(&pool->lock);
    return is_done;
}

bool task_pool_wait(TaskPool *pool, TaskSet *tasks, Error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (tasks->started < tasks->count)
        run_next(pool, tasks);
    while (tasks->ended < tasks->count)
        pthread_cond_wait(&pool->has_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (tasks->error.kind)
        *err = tasks->error;
    return !tasks->error.kind;
}

bool task_pool_run(TaskPool *pool, TaskFunction *function, void *context, size_t count, Error *err)
{
    if (pool && count > 1) {
        TaskSet tasks = {function, context, .count = count};
        task_pool_add(pool, &tasks);
        return task_pool_wait(pool, &tasks, err);
    }
    for (size_t index = 0; index < count; index++)
        if (!function(context, index, err))
            return false;
    return true;
}

void task_pool_close(TaskPool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_tasks);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}
