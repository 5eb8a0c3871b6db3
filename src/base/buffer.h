/* base/buffer.h: bytes that grow on demand and are kept from batch to batch. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

/* A special kind of memory, such as the pinned kind that a GPU copies fastest. */
typedef struct Allocator {
    void *(*allocate)(const struct Allocator *self, size_t size); /* 64-byte aligned, or NULL */
    void (*release)(const struct Allocator *self, void *memory);
    size_t least; /* the smallest allocation that is worth its cost */
} Allocator;

/* A zeroed Buffer is empty. Growing moves `data`, so keep offsets, not pointers. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    const Allocator *allocator; /* NULL for the heap */
} Buffer;

/* Bytes past `capacity` that may be read and written, so that short copies need not stop exactly. */
enum { BUFFER_SLACK = 64 };

/* The slow path of `buffer_reserve`: moves the contents to an allocation of at least `capacity` bytes. */
MUST_CHECK bool buffer_grow(Buffer *buffer, size_t capacity, Error *err);

/* Ensures capacity for `extra` bytes after `size`. Afterwards `data` is not NULL. */
MUST_CHECK static inline bool buffer_reserve(Buffer *buffer, size_t extra, Error *err)
{
    return buffer->size + extra < buffer->capacity || buffer_grow(buffer, buffer->size + extra + 1, err);
}

/* Drops the contents and sets `size`. The bytes are not cleared. */
MUST_CHECK bool buffer_reset(Buffer *buffer, size_t size, Error *err);

/* `bytes` must not lie in the buffer itself. */
MUST_CHECK bool buffer_append(Buffer *buffer, const void *bytes, size_t count, Error *err);

/* Opens a stream that appends to the buffer, or returns NULL. Unlike open_memstream's, the stream reports a lack of
 * memory as an error. */
FILE *buffer_open_stream(Buffer *buffer);

/* Closes a stream from `buffer_open_stream`. Fails if any write to it ran out of memory. */
MUST_CHECK bool buffer_close_stream(FILE *stream, Error *err);

void buffer_free(Buffer *buffer);
