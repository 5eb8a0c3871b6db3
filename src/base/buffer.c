#include "base/buffer.h"

#include "base/cache_line.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { HUGE_PAGE = 2 << 20 };

static void *allocate(const Buffer *buffer, size_t size)
{
    if (buffer->allocator)
        return buffer->allocator->allocate(buffer->allocator, size);
    if (size < 2 * HUGE_PAGE)
        return aligned_alloc(CACHE_LINE, size);
    void *memory = aligned_alloc(HUGE_PAGE, roundup(size, HUGE_PAGE));
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE); /* a hint: fewer page faults and TLB misses */
    return memory;
}

static void release(const Buffer *buffer)
{
    if (!buffer->allocator)
        free(buffer->data);
    else if (buffer->data)
        buffer->allocator->release(buffer->allocator, buffer->data);
}

bool buffer_grow(Buffer *buffer, size_t capacity, Error *err)
{
    if (capacity < 2 * buffer->capacity)
        capacity = 2 * buffer->capacity;
    if (buffer->allocator && capacity < buffer->allocator->least)
        capacity = buffer->allocator->least;
    /* Batches are nearly the same size, so a little spare capacity saves doubling for the next one. */
    capacity = roundup(capacity + capacity / 16, CACHE_LINE);
    uint8_t *data = allocate(buffer, capacity + BUFFER_SLACK);
    if (!data)
        return fail_no_memory(err);
    if (buffer->size)
        memcpy(data, buffer->data, buffer->size);
    release(buffer);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_reset(Buffer *buffer, size_t size, Error *err)
{
    buffer->size = 0;
    if (!buffer_reserve(buffer, size, err))
        return false;
    buffer->size = size;
    return true;
}

bool buffer_append(Buffer *buffer, const void *bytes, size_t count, Error *err)
{
    if (!buffer_reserve(buffer, count, err))
        return false;
    if (count)
        memcpy(buffer->data + buffer->size, bytes, count);
    buffer->size += count;
    return true;
}

void buffer_free(Buffer *buffer)
{
    release(buffer);
    *buffer = (Buffer){.allocator = buffer->allocator};
}

static ssize_t append_from_stream(void *buffer, const char *bytes, size_t count)
{
    return buffer_append(buffer, bytes, count, &(Error){0}) ? (ssize_t)count : 0;
}

FILE *buffer_open_stream(Buffer *buffer)
{
    return fopencookie(buffer, "w", (cookie_io_functions_t){.write = append_from_stream});
}

bool buffer_close_stream(FILE *stream, Error *err)
{
    bool has_failed = ferror(stream);
    return (fclose(stream) == 0 && !has_failed) || fail_no_memory(err);
}
