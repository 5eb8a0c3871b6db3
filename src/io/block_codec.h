/* io/block_codec.h: compressed blocks of a known size, such as Parquet's pages and Arrow's buffers. */
#pragma once

#include "base/buffer.h"

typedef enum {
    CODEC_NONE,
    CODEC_SNAPPY,
    CODEC_GZIP, /* one or more members */
    CODEC_ZSTD, /* one or more frames */
    CODEC_LZ4_RAW,
    CODEC_LZ4_FRAME,
    CODEC_LZ4_HADOOP, /* raw blocks, each after its two sizes; or, as older writers have it, one raw block */
} BlockCodec;

/* Appends exactly `size` bytes to `out`, on any thread. `size` is not trusted: one that `packed` is too short to hold
 * is refused before anything is allocated. An ERROR_DATA gives the cause, and the caller puts the place before it.
 * libsnappy and liblz4 are loaded by the first call that needs them. */
MUST_CHECK bool block_decompress(BlockCodec codec, const uint8_t *packed, size_t packed_size, uint64_t size,
                                 Buffer *out, Error *err);
