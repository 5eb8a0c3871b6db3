/* io/compression/block_queue.h: bytes that one thread adds in blocks, and that others read by position.
 *
 * One reader at a time takes ranges, in order. Any thread may then copy from a range, and must release it. A block's
 * memory is used again once all its bytes are released.
 */
#pragma once

#include "base/buffer.h"

#include <pthread.h>

typedef struct Block Block;

/* Only block_queue.c changes the members. The reader may look at `taken` and `progress`. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_grown, has_room;
    Block *first, *spare;
    size_t count, usual_count;
    uint64_t taken, end; /* positions: of the next range, and of the next block */
    uint64_t wanted;     /* the position that the reader waits for */
    uint64_t lent;       /* bytes that are taken and not released */
    uint64_t progress;   /* that of the block with the last byte taken */
    bool has_ended, is_abandoned;
} BlockQueue;

/* The first block gets the position `start`, and the progress so far is `progress`. Unless the reader needs more, the
 * queue keeps to `usual_count` blocks, or fewer large ones. */
void block_queue_open(BlockQueue *queue, uint64_t start, uint64_t progress, size_t usual_count);

/* For the writer */

/* An empty buffer, with memory from an earlier block if there is any. */
Buffer block_queue_spare(BlockQueue *queue);

/* Takes over `bytes` and zeroes it. If it has none, only its memory is kept. `progress` is any number that rises. */
MUST_CHECK bool block_queue_add(BlockQueue *queue, Buffer *bytes, uint64_t progress, Error *err);

/* Waits until a block is wanted. False if none will ever be. */
bool block_queue_await_room(BlockQueue *queue);

/* Whether the reader has left. */
bool block_queue_is_abandoned(BlockQueue *queue);

void block_queue_end(BlockQueue *queue);

/* For the reader */

/* Waits until `size` bytes can be taken or the queue has ended, and returns how many can be. */
uint64_t block_queue_await(BlockQueue *queue, uint64_t size);

/* Takes `size` bytes, which must be there, and returns their position. */
uint64_t block_queue_take(BlockQueue *queue, size_t size);

/* Copies bytes that are not released. */
void block_queue_copy(BlockQueue *queue, uint64_t position, size_t size, void *out);
void block_queue_release(BlockQueue *queue, uint64_t position, size_t size);

/* Puts back the last `size` bytes before the next range, which must have been released. */
MUST_CHECK bool block_queue_put_back(BlockQueue *queue, const void *bytes, size_t size, Error *err);

/* Tells the writer to stop, and waits until all ranges are released. */
void block_queue_abandon(BlockQueue *queue);

void block_queue_close(BlockQueue *queue);
