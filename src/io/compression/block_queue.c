#include "io/compression/block_queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { USUAL_BLOCK_BYTES = 2 << 20 };

struct Block {
    Block *next;
    Buffer bytes;
    uint64_t start;    /* the position of its first byte */
    size_t unreleased; /* how many of its bytes */
    uint64_t progress;
};

void block_queue_open(BlockQueue *queue, uint64_t start, uint64_t progress, size_t usual_count)
{
    *queue = (BlockQueue){PTHREAD_MUTEX_INITIALIZER,  PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                          .usual_count = usual_count, .taken = start,           .end = start,
                          .progress = progress};
}

/* The link to the block that has `position`, or else the link that ends the list. A block that was put back comes
 * first in the list, and so hides the released bytes of the block that they came from. */
static Block **link_to(BlockQueue *queue, uint64_t position)
{
    Block **link = &queue->first;
    while (*link && position - (*link)->start >= (*link)->bytes.size)
        link = &(*link)->next;
    return link;
}

/* A large block counts as several. */
static size_t count_of(const Block *block)
{
    return howmany(block->bytes.size, USUAL_BLOCK_BYTES);
}

static void insert(Block **link, Block *block)
{
    block->next = *link;
    *link = block;
}

/* Takes over `bytes`, even if it fails. */
static Block *make_block(Buffer *bytes, uint64_t start, uint64_t progress, Error *err)
{
    Block *block = malloc(sizeof *block);
    if (block) {
        *block = (Block){NULL, *bytes, start, bytes->size, progress};
    } else {
        buffer_free(bytes);
        (void)fail_no_memory(err);
    }
    *bytes = (Buffer){0};
    return block;
}

Buffer block_queue_spare(BlockQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    Block *block = queue->spare;
    queue->spare = block ? block->next : NULL;
    pthread_mutex_unlock(&queue->lock);
    Buffer bytes = block ? block->bytes : (Buffer){0};
    bytes.size = 0;
    free(block);
    return bytes;
}

bool block_queue_add(BlockQueue *queue, Buffer *bytes, uint64_t progress, Error *err)
{
    if (!bytes->data)
        return true;
    Block *block = make_block(bytes, 0, progress, err);
    if (!block)
        return false;
    pthread_mutex_lock(&queue->lock);
    insert(block->unreleased ? link_to(queue, queue->end) : &queue->spare, block);
    block->start = queue->end;
    queue->end += block->unreleased;
    queue->count += count_of(block);
    bool is_enough = queue->end >= queue->wanted;
    pthread_mutex_unlock(&queue->lock);
    if (is_enough)
        pthread_cond_signal(&queue->has_grown);
    return true;
}

bool block_queue_await_room(BlockQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_abandoned && queue->count >= queue->usual_count && queue->end >= queue->wanted)
        pthread_cond_wait(&queue->has_room, &queue->lock);
    bool is_wanted = !queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_wanted;
}

bool block_queue_is_abandoned(BlockQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool is_abandoned = queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_abandoned;
}

void block_queue_end(BlockQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->has_ended = true;
    pthread_cond_signal(&queue->has_grown);
    pthread_mutex_unlock(&queue->lock);
}

uint64_t block_queue_await(BlockQueue *queue, uint64_t size)
{
    pthread_mutex_lock(&queue->lock);
    queue->wanted = queue->taken + size;
    while (!queue->has_ended && queue->end < queue->wanted) {
        pthread_cond_signal(&queue->has_room);
        pthread_cond_wait(&queue->has_grown, &queue->lock);
    }
    uint64_t ready = queue->end - queue->taken;
    pthread_mutex_unlock(&queue->lock);
    return ready;
}

uint64_t block_queue_take(BlockQueue *queue, size_t size)
{
    pthread_mutex_lock(&queue->lock);
    queue->taken += size;
    queue->lent += size;
    const Block *last = *link_to(queue, queue->taken - 1);
    queue->progress = last ? last->progress : queue->progress;
    pthread_mutex_unlock(&queue->lock);
    return queue->taken - size;
}

/* How many of the `size` bytes at `position` are in `block`, which has the first. */
static size_t size_within(const Block *block, uint64_t position, size_t size)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): bytes that are not released are in a block
    return MIN(size, block->start + block->bytes.size - position);
}

void block_queue_copy(BlockQueue *queue, uint64_t position, size_t size, void *out)
{
    for (size_t piece; size; position += piece, size -= piece) {
        pthread_mutex_lock(&queue->lock);
        const Block *block = *link_to(queue, position);
        pthread_mutex_unlock(&queue->lock);
        piece = size_within(block, position, size);
        out = mempcpy(out, block->bytes.data + (position - block->start), piece);
    }
}

void block_queue_release(BlockQueue *queue, uint64_t position, size_t size)
{
    pthread_mutex_lock(&queue->lock);
    queue->lent -= size;
    for (size_t piece; size; position += piece, size -= piece) {
        Block **link = link_to(queue, position), *block = *link;
        piece = size_within(block, position, size);
        if ((block->unreleased -= piece))
            continue;
        *link = block->next;
        insert(&queue->spare, block);
        queue->count -= count_of(block);
        pthread_cond_signal(&queue->has_room);
    }
    if (queue->is_abandoned)
        pthread_cond_signal(&queue->has_grown);
    pthread_mutex_unlock(&queue->lock);
}

bool block_queue_put_back(BlockQueue *queue, const void *bytes, size_t size, Error *err)
{
    Buffer copy = block_queue_spare(queue);
    if (!buffer_append(&copy, bytes, size, err)) {
        buffer_free(&copy);
        return false;
    }
    Block *block = make_block(&copy, queue->taken - size, queue->progress, err);
    if (!block)
        return false;
    pthread_mutex_lock(&queue->lock);
    insert(&queue->first, block);
    queue->count += count_of(block);
    queue->taken -= size;
    pthread_mutex_unlock(&queue->lock);
    return true;
}

void block_queue_abandon(BlockQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_abandoned = true;
    pthread_cond_signal(&queue->has_room);
    while (queue->lent)
        pthread_cond_wait(&queue->has_grown, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void free_blocks(Block *block)
{
    while (block) {
        Block *next = block->next;
        buffer_free(&block->bytes);
        free(block);
        block = next;
    }
}

void block_queue_close(BlockQueue *queue)
{
    free_blocks(queue->first);
    free_blocks(queue->spare);
}
