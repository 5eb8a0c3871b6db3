/* engine/group/text_pool.h: the text that the groups' carries point to.
 *
 * Text is only ever added to a pool, so a fold can overwrite a STRING without freeing it. When the pool is full, the
 * text that is still in use moves to a new one. The old pool lasts for as long as a worker's results may point into it.
 * Everything here is touched only in the turn at the group store.
 */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

typedef struct {
    Buffer bytes; /* never grows */
    size_t limit; /* the pool is full at this size */
    size_t users;
} TextPool;

/* A pool with one user, and room for `capacity` bytes; NULL on failure. */
TextPool *text_pool_open(size_t capacity, Error *err);

/* Whether the text lies in the pool, which may be NULL. */
static inline bool text_pool_has(const TextPool *pool, STRING text)
{
    return pool && (uintptr_t)text.bytes - (uintptr_t)pool->bytes.data < pool->bytes.size;
}

/* Points `text` at a copy in the pool, which must have room. */
void text_pool_add(TextPool *pool, STRING *text);

/* Makes `*held` a use of `pool`, in place of what it was. Either may be NULL. */
void text_pool_hold(TextPool **held, TextPool *pool);
