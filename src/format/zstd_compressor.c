/* libzstd makes the same bytes with any number of workers, as long as it has one. */
#include "format/compressor.h"

#include <stdint.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    LEVEL = 1, /* on tables of numbers, no larger than the usual 3 */
    JOB_BYTES = 1 << 20,
    OUTPUT_BYTES = 256 << 10,
};

typedef struct {
    Compressor base;
    ZSTD_CCtx *context;
    uint8_t output[OUTPUT_BYTES];
} ZstdCompressor;

static bool compress(Compressor *base, ZSTD_inBuffer in, ZSTD_EndDirective directive, Error *err)
{
    ZstdCompressor *self = (ZstdCompressor *)base;
    size_t status;
    do {
        ZSTD_outBuffer out = {self->output, sizeof self->output, 0};
        status = ZSTD_compressStream2(self->context, &out, &in, directive);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            return fail_no_memory(err);
        if (ZSTD_isError(status))
            return fail(err, ERROR_SYSTEM, "zstd cannot compress: %s", ZSTD_getErrorName(status));
        if (!compressor_put(base, out.dst, out.pos, err))
            return false;
    } while (directive == ZSTD_e_continue ? in.pos < in.size : status != 0);
    return true;
}

static bool write_plain(Compressor *base, const void *bytes, size_t size, Error *err)
{
    return !size || compress(base, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue, err);
}

/* Without the flush, whether a full last job is marked as the last would depend on how busy the workers were. */
static bool finish(Compressor *base, Error *err)
{
    return compress(base, (ZSTD_inBuffer){0}, ZSTD_e_flush, err) && compress(base, (ZSTD_inBuffer){0}, ZSTD_e_end, err);
}

static void close_compressor(Compressor *base)
{
    ZSTD_freeCCtx(((ZstdCompressor *)base)->context);
    free(base);
}

bool zstd_compressor_open(unsigned threads, Outlet outlet, Compressor **opened, Error *err)
{
    ZstdCompressor *self = malloc(sizeof *self);
    if (!self)
        return fail_no_memory(err);
    self->base = (Compressor){write_plain, finish, close_compressor, outlet};
    self->context = ZSTD_createCCtx();
    *opened = &self->base;
    if (!self->context)
        return fail_no_memory(err);
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_checksumFlag, 1);
    /* A library that was built without threads refuses these two, and works all the same. */
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_nbWorkers, (int)threads);
    ZSTD_CCtx_setParameter(self->context, ZSTD_c_jobSize, JOB_BYTES);
    return true;
}
