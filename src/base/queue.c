#include "base/queue.h"

#include <stdlib.h>
#include <string.h>

/* Moves the contents to the start, and leaves at least as much room again. So each byte is moved once at most, on
 * average. */
bool queue_make_room(Queue *queue, size_t count, Error *err)
{
    size_t size = queue_size(queue), wanted = 2 * size + count;
    if (size)
        memmove(queue->data, queue->data + queue->first, size);
    queue->first = 0;
    queue->end = size;
    if (wanted <= queue->capacity)
        return true;
    uint8_t *data = realloc(queue->data, wanted);
    if (!data)
        return fail_no_memory(err);
    queue->data = data;
    queue->capacity = wanted;
    return true;
}

bool queue_extend(Queue *queue, size_t count, Error *err)
{
    if (!queue_reserve(queue, count, err))
        return false;
    queue->end += count;
    return true;
}

bool queue_append(Queue *queue, const void *bytes, size_t count, Error *err)
{
    if (!count)
        return true;
    if (!queue_extend(queue, count, err))
        return false;
    memcpy(queue_last(queue, count), bytes, count);
    return true;
}

bool queue_slide(Queue *queue, const void *bytes, size_t count, size_t kept, Error *err)
{
    size_t added = count < kept ? count : kept;
    queue_keep_last(queue, kept - added);
    return queue_append(queue, (const uint8_t *)bytes + count - added, added, err);
}

void queue_free(Queue *queue)
{
    free(queue->data);
}
