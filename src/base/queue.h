/* base/queue.h: bytes that are added at one end and dropped at the other. They always lie side by side. */
#pragma once

#include "base/cache_line.h"
#include "base/error.h"
#include "base/inline.h"

#include <stdint.h>

/* A zeroed Queue is empty. Unlike a Buffer it has no slack, because there may be one for each of millions of groups. */
typedef struct {
    uint8_t *data;
    size_t first, end; /* the contents, as offsets in `data` */
    size_t capacity;
} Queue;

/* The slow path of `queue_reserve`. */
MUST_CHECK bool queue_make_room(Queue *queue, size_t count, Error *err);

/* Makes room for `count` bytes after `end`. */
MUST_CHECK static inline bool queue_reserve(Queue *queue, size_t count, Error *err)
{
    return queue->end + count <= queue->capacity || queue_make_room(queue, count, err);
}

/* Fetches the first `count` bytes, and the room for as many more. GCC drops the calls of a function that only
 * prefetches, unless the function is inlined. */
ALWAYS_INLINE void queue_prefetch_ends(const Queue *queue, size_t count)
{
    enum { MOST_BYTES = 512 };
    // NOLINTBEGIN(performance-no-int-to-ptr): the addresses may lie outside the queue's memory
    for (size_t at = 0; at < count + CACHE_LINE && at < MOST_BYTES; at += CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)queue->data + queue->first + at));
        __builtin_prefetch((const void *)((uintptr_t)queue->data + queue->end + at), 1);
    }
    // NOLINTEND(performance-no-int-to-ptr)
}

/* Adds `count` bytes for the caller to fill. */
MUST_CHECK bool queue_extend(Queue *queue, size_t count, Error *err);

/* Appending may move the queue's contents, so `bytes` must not lie in the queue. */
MUST_CHECK bool queue_append(Queue *queue, const void *bytes, size_t count, Error *err);

static inline size_t queue_size(const Queue *queue)
{
    return queue->end - queue->first;
}

/* The last `count` bytes, which the queue must have. */
static inline uint8_t *queue_last(const Queue *queue, size_t count)
{
    return queue->data + queue->end - count;
}

/* Drops all but the last `count` bytes, if there are more. */
static inline void queue_keep_last(Queue *queue, size_t count)
{
    queue->first = queue_size(queue) > count ? queue->end - count : queue->first;
}

/* Leaves the last `kept` bytes of the contents followed by `bytes`, and copies no more than those. */
MUST_CHECK bool queue_slide(Queue *queue, const void *bytes, size_t count, size_t kept, Error *err);

void queue_free(Queue *queue);
