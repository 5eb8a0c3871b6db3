/* formats/parquet/write/chunk.h: one column of one row group, ready to be written. */
#pragma once

#include "formats/columnar/output.h"
#include "formats/parquet/write/bounds.h"

/* The `facts` of an OutputChunk. It must not move. */
typedef struct {
    ColumnMetaData metadata; /* with offsets that count from the chunk's start; it may point into the members below */
    Bounds bounds;
    uint8_t encodings[4], encoding_stats[32];
    uint64_t original_start; /* of a chunk that is copied, in its file */
} ChunkFacts;

/* Encodes the chunk's arrays into its `bytes`, with the threads of `pool`. `facts` starts zeroed. */
MUST_CHECK bool chunk_encode(const StoredColumn *column, OutputChunk *chunk, TaskPool *pool, ChunkFacts *facts,
                             Error *err);
