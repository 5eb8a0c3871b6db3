/* io/compression/compressor.h: makes gzip or zstd data on threads of its own. The bytes depend neither on the number of
 * threads nor on how the input is divided among writes. */
#pragma once

#include "base/error.h"
#include "io/path.h"

/* Where the compressed bytes go. Only the caller's thread calls it. */
typedef struct {
    bool (*put)(void *context, const void *bytes, size_t size, Error *err);
    void *context;
} ByteOutput;

typedef struct Compressor Compressor;

/* With fewer than two `threads`, the caller's thread does the work. */
MUST_CHECK bool compressor_open(Compression compression, unsigned threads, ByteOutput output, Compressor **opened,
                                Error *err);
MUST_CHECK bool compressor_write(Compressor *self, const void *bytes, size_t size, Error *err);
MUST_CHECK bool compressor_finish(Compressor *self, Error *err);
void compressor_close(Compressor *self);
