#include "engine/group/text_pool.h"

#include <stdlib.h>

TextPool *text_pool_open(size_t capacity, Error *err)
{
    TextPool *pool = calloc(1, sizeof *pool);
    if (pool && buffer_reserve(&pool->bytes, capacity, err)) {
        pool->users = 1;
        return pool;
    }
    free(pool);
    (void)fail_no_memory(err);
    return NULL;
}

void text_pool_add(TextPool *pool, STRING *text)
{
    uint8_t *copy = pool->bytes.data + pool->bytes.size;
    memcpy(copy, text->bytes, text->length);
    pool->bytes.size += text->length;
    text->bytes = copy;
}

void text_pool_hold(TextPool **held, TextPool *pool)
{
    if (pool)
        pool->users++;
    if (*held && !--(*held)->users) {
        buffer_free(&(*held)->bytes);
        free(*held);
    }
    *held = pool;
}
