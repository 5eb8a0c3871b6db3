/* io/compression/speculation_pool.h: threads that speculate on the spans of a file that lie ahead of its decompressor.
 */
#pragma once

#include "io/compression/block_queue.h"
#include "io/compression/speculation.h"

typedef struct SpeculationPool SpeculationPool;

/* Buffers come from the spare ones of `blocks`. NULL if memory is short, or no thread starts. */
SpeculationPool *speculation_pool_open(const ArchiveFile *file, BlockQueue *blocks, unsigned threads);

/* Tells the pool that the decompressor has taken the file up to `offset`, and has made `made` bytes of it. Waits for
 * the speculation on the earliest span that is left, and returns it; NULL if speculating has not paid lately. */
Speculation *speculation_pool_first(SpeculationPool *pool, uint64_t offset, uint64_t made);

/* Is done with that speculation. The caller has taken its `bytes` away if it has used them. */
void speculation_pool_drop_first(SpeculationPool *pool);

/* `pool` may be NULL. */
void speculation_pool_close(SpeculationPool *pool);
