#include "io/compression/speculation_pool.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_THREADS = 32,
    SPANS_PER_THREAD = 8,  /* most spans are empty if the members are large */
    AIMED_BYTES = 3 << 19, /* of output from a span */
    LEAST_SPAN_BYTES = 4 << 10,
    /* Speculation goes on while it has credit. It gains two bytes for each that is used, and loses one for each that is
     * wasted. So that a file's later members get a chance, it also gains a little for all output. */
    CREDIT_PER_THREAD = 8 << 20,
    OUTPUT_PER_CREDIT = 64,
};

typedef struct {
    Speculation speculation;
    size_t size; /* of the bytes that it made */
    bool is_done;
} Task;

struct SpeculationPool {
    const ArchiveFile *file;
    BlockQueue *blocks;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_result;
    size_t dropped, started, added; /* counts of tasks; task n is at n % task_count */
    unsigned buffers;               /* tasks that are running, or have bytes */
    bool is_closing;

    /* Only the decompressor's thread touches these. */
    uint64_t next_span;    /* its offset */
    uint64_t offset, made; /* as they were when `span_bytes` was last chosen */
    uint64_t span_bytes;
    int64_t credit;

    unsigned most_threads, thread_count;
    pthread_t threads[MAX_THREADS];
    size_t task_count;
    Task tasks[];
};

static Task *task_at(SpeculationPool *pool, size_t number)
{
    return &pool->tasks[number % pool->task_count];
}

static bool can_start_task(const SpeculationPool *pool)
{
    return pool->started < pool->added && pool->buffers <= pool->most_threads;
}

static void give_back(SpeculationPool *pool, Buffer *bytes)
{
    bytes->size = 0;
    (void)!block_queue_add(pool->blocks, bytes, 0, &(Error){0}); /* a failure frees the buffer, which is as good */
}

static void run_task(SpeculationPool *pool, Speculator *speculator, Task *task)
{
    Speculation *speculation = &task->speculation;
    speculation->bytes = block_queue_spare(pool->blocks);
    if (speculator)
        speculate(speculator, speculation);
    task->size = speculation->bytes.size;
    if (!task->size)
        give_back(pool, &speculation->bytes);
}

static void *run_tasks(void *context)
{
    SpeculationPool *pool = context;
    Speculator *speculator = speculator_open(pool->file);
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (!can_start_task(pool)) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        Task *task = task_at(pool, pool->started++);
        pool->buffers++;
        if (can_start_task(pool))
            pthread_cond_signal(&pool->has_work);
        pthread_mutex_unlock(&pool->lock);
        run_task(pool, speculator, task);
        pthread_mutex_lock(&pool->lock);
        pool->buffers -= !task->size;
        task->is_done = true;
        if (task == task_at(pool, pool->dropped))
            pthread_cond_signal(&pool->has_result);
    }
    pthread_mutex_unlock(&pool->lock);
    speculator_close(speculator);
    return NULL;
}

SpeculationPool *speculation_pool_open(const ArchiveFile *file, BlockQueue *blocks, unsigned threads)
{
    threads = MIN(threads, MAX_THREADS);
    size_t task_count = (size_t)threads * SPANS_PER_THREAD;
    SpeculationPool *pool = calloc(1, sizeof *pool + task_count * sizeof(Task));
    if (!pool)
        return NULL;
    *pool = (SpeculationPool){file,
                              blocks,
                              PTHREAD_MUTEX_INITIALIZER,
                              PTHREAD_COND_INITIALIZER,
                              PTHREAD_COND_INITIALIZER,
                              .credit = CREDIT_PER_THREAD,
                              .most_threads = threads,
                              .task_count = task_count};
    while (pool->thread_count < threads &&
           pthread_create(&pool->threads[pool->thread_count], NULL, run_tasks, pool) == 0)
        pool->thread_count++;
    if (pool->thread_count)
        return pool;
    free(pool);
    return NULL;
}

static void add_credit(SpeculationPool *pool, int64_t amount)
{
    pool->credit = MIN(pool->credit + amount, (int64_t)pool->most_threads * CREDIT_PER_THREAD);
}

/* Sizes the spans by how well the latest output was compressed. */
static void observe(SpeculationPool *pool, uint64_t offset, uint64_t made)
{
    if (pool->span_bytes && made - pool->made < AIMED_BYTES)
        return;
    double shrinkage = (double)(offset - pool->offset) / (double)MAX(made - pool->made, 1);
    pool->span_bytes = MAX((uint64_t)(MIN(shrinkage, 1) * AIMED_BYTES), LEAST_SPAN_BYTES);
    add_credit(pool, (int64_t)((made - pool->made) / OUTPUT_PER_CREDIT));
    pool->offset = offset;
    pool->made = made;
}

Speculation *speculation_pool_first(SpeculationPool *pool, uint64_t offset, uint64_t made)
{
    observe(pool, offset, made);
    pool->next_span = MAX(pool->next_span, offset);
    pthread_mutex_lock(&pool->lock);
    for (; pool->credit > 0 && pool->added - pool->dropped < pool->task_count && pool->next_span < pool->file->size;
         pool->next_span += pool->span_bytes)
        *task_at(pool, pool->added++) =
            (Task){.speculation = {.from = pool->next_span, .to = pool->next_span + pool->span_bytes}};
    if (can_start_task(pool))
        pthread_cond_signal(&pool->has_work);
    Task *task = pool->dropped < pool->added ? task_at(pool, pool->dropped) : NULL;
    while (task && !task->is_done)
        pthread_cond_wait(&pool->has_result, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return task ? &task->speculation : NULL;
}

void speculation_pool_drop_first(SpeculationPool *pool)
{
    Task *task = task_at(pool, pool->dropped);
    Speculation *speculation = &task->speculation;
    add_credit(pool, (speculation->bytes.size ? -1 : 2) * (int64_t)task->size - (int64_t)speculation->wasted);
    give_back(pool, &speculation->bytes);
    pthread_mutex_lock(&pool->lock);
    pool->buffers -= task->size > 0;
    pool->dropped++;
    if (can_start_task(pool))
        pthread_cond_signal(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
}

void speculation_pool_close(SpeculationPool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    for (size_t i = 0; i < pool->task_count; i++)
        buffer_free(&pool->tasks[i].speculation.bytes);
    free(pool);
}
