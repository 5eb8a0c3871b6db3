/* format/compressor.h: makes one gzip member or zstd frame, on threads of its own. The bytes depend neither on the
 * number of those nor on how the input is divided among writes. */
#pragma once

#include "base/error.h"

enum { MAX_COMPRESSING_THREADS = 32 };

/* Where the compressed bytes go. It is called from within `write` and `finish`. */
typedef struct {
    bool (*put)(void *context, const void *bytes, size_t size, Error *err);
    void *context;
} Outlet;

typedef struct Compressor Compressor;
struct Compressor {
    bool (*write)(Compressor *self, const void *bytes, size_t size, Error *err);
    bool (*finish)(Compressor *self, Error *err);
    void (*close)(Compressor *self);
    Outlet outlet;
};

/* Close it even if these fail, unless it is NULL. */
MUST_CHECK bool gzip_compressor_open(unsigned threads, Outlet outlet, Compressor **opened, Error *err);
MUST_CHECK bool zstd_compressor_open(unsigned threads, Outlet outlet, Compressor **opened, Error *err);

MUST_CHECK static inline bool compressor_put(const Compressor *compressor, const void *bytes, size_t size, Error *err)
{
    return compressor->outlet.put(compressor->outlet.context, bytes, size, err);
}
