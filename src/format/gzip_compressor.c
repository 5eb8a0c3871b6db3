/* zlib has no threads. So chunks of a fixed size are deflated each by itself, and end on a whole byte. Joined between
 * one header and one trailer (RFC 1952), they are an ordinary member. */
#include "format/compressor.h"

#include "base/buffer.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    CHUNK_BYTES = 512 << 10,
    LEVEL = 2,        /* on CSV, over three times as fast as the usual 6, and a fifth larger */
    MEMORY_LEVEL = 8, /* zlib's default */
};

typedef struct {
    Buffer plain, deflated;
    z_stream stream;
    uLong checksum;
    bool is_last, has_thread;
    pthread_t thread;
} Chunk;

typedef struct {
    Compressor base;
    uLong checksum;
    uint32_t size;         /* modulo 2^32, as the trailer has it */
    size_t started, ended; /* chunks; the next to start is being filled */
    size_t count;
    Chunk chunks[]; /* a ring */
} GzipCompressor;

/* With room for all that it can make, deflate cannot fail. */
static void *deflate_chunk(void *context)
{
    Chunk *chunk = context;
    z_stream *stream = &chunk->stream;
    stream->next_in = chunk->plain.data;
    stream->avail_in = (uInt)chunk->plain.size;
    stream->next_out = chunk->deflated.data;
    stream->avail_out = (uInt)chunk->deflated.size;
    deflate(stream, chunk->is_last ? Z_FINISH : Z_SYNC_FLUSH);
    chunk->deflated.size -= stream->avail_out;
    chunk->checksum = crc32_z(0, chunk->plain.data, chunk->plain.size);
    deflateReset(stream);
    return NULL;
}

static bool start_chunk(GzipCompressor *self, bool is_last, Error *err)
{
    enum { FLUSH_BYTES = 16 };
    Chunk *chunk = &self->chunks[self->started % self->count];
    if (self->started < self->count &&
        deflateInit2(&chunk->stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_no_memory(err);
    if (!buffer_reset(&chunk->deflated, deflateBound(&chunk->stream, chunk->plain.size) + FLUSH_BYTES, err))
        return false;
    self->started++;
    chunk->is_last = is_last;
    chunk->has_thread = !is_last && self->count > 1 && pthread_create(&chunk->thread, NULL, deflate_chunk, chunk) == 0;
    if (!chunk->has_thread)
        deflate_chunk(chunk);
    return true;
}

static void await_chunk(Chunk *chunk)
{
    if (chunk->has_thread)
        pthread_join(chunk->thread, NULL);
    chunk->has_thread = false;
}

static bool end_chunk(GzipCompressor *self, Error *err)
{
    Chunk *chunk = &self->chunks[self->ended++ % self->count];
    await_chunk(chunk);
    self->checksum = crc32_combine(self->checksum, chunk->checksum, (z_off_t)chunk->plain.size);
    self->size += (uint32_t)chunk->plain.size;
    chunk->plain.size = 0;
    return compressor_put(&self->base, chunk->deflated.data, chunk->deflated.size, err);
}

static bool write_plain(Compressor *base, const void *bytes, size_t size, Error *err)
{
    GzipCompressor *self = (GzipCompressor *)base;
    for (size_t done = 0; done < size;) {
        Buffer *plain = &self->chunks[self->started % self->count].plain;
        size_t room = CHUNK_BYTES - plain->size, piece = MIN(size - done, room);
        if (!buffer_reserve(plain, room, err) || !buffer_append(plain, (const uint8_t *)bytes + done, piece, err) ||
            (piece == room && !start_chunk(self, false, err)) ||
            (self->started - self->ended == self->count && !end_chunk(self, err)))
            return false;
        done += piece;
    }
    return true;
}

static bool finish(Compressor *base, Error *err)
{
    GzipCompressor *self = (GzipCompressor *)base;
    bool ok = start_chunk(self, true, err);
    while (ok && self->ended < self->started)
        ok = end_chunk(self, err);
    uint32_t trailer[] = {htole32((uint32_t)self->checksum), htole32(self->size)};
    return ok && compressor_put(base, trailer, sizeof trailer, err);
}

static void close_compressor(Compressor *base)
{
    GzipCompressor *self = (GzipCompressor *)base;
    for (Chunk *chunk = self->chunks; chunk < self->chunks + self->count; chunk++) {
        await_chunk(chunk);
        deflateEnd(&chunk->stream);
        buffer_free(&chunk->plain);
        buffer_free(&chunk->deflated);
    }
    free(self);
}

bool gzip_compressor_open(unsigned threads, Outlet outlet, Compressor **opened, Error *err)
{
    enum { UNIX = 3 };
    static const uint8_t header[10] = {0x1F, 0x8B, Z_DEFLATED, [9] = UNIX}; /* no name, no time */
    size_t count = threads > 1 ? threads + 1 : 1;
    GzipCompressor *self = calloc(1, sizeof *self + count * sizeof(Chunk));
    if (!self)
        return fail_no_memory(err);
    self->base = (Compressor){write_plain, finish, close_compressor, outlet};
    self->count = count;
    *opened = &self->base;
    return compressor_put(&self->base, header, sizeof header, err);
}
