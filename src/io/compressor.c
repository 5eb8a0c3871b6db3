/* Chunks of a fixed size are compressed each by itself. Deflated ones end on a whole byte, so that between one header
 * and one trailer (RFC 1952) they are an ordinary gzip member. For zstd each is a frame: libzstd could make a single
 * frame on threads, but crashes if memory runs out as it starts them. */
#include "io/compressor.h"

#include "base/buffer.h"
#include "io/zstd_marks.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    CHUNK_BYTES = 1 << 20,
    MAX_THREADS = 32,
    GZIP_LEVEL = 2, /* on CSV, over three times as fast as the usual 6, and a fifth larger */
    ZSTD_LEVEL = 1, /* on CSV, faster than the usual 3 and no larger */
};

typedef struct {
    Buffer plain, packed;
    bool is_last, is_packed, has_thread;
    pthread_t thread;
    z_stream gzip;
    uLong checksum;
    ZSTD_CCtx *zstd;
} Chunk;

struct Compressor {
    bool is_gzip;
    ByteOutput output;
    uLong checksum;
    uint32_t size;  /* modulo 2^32, as gzip's trailer has it */
    size_t started; /* chunks handed to a thread; the chunk after them is being filled */
    size_t ended;   /* chunks that have been written */
    size_t count;
    Chunk chunks[]; /* a ring */
};

/* `packed` has room for all that deflate can make, so this fails only for lack of memory. */
static void *pack_gzip(void *context)
{
    enum { MEMORY_LEVEL = 8, FLUSH_BYTES = 16 };
    Chunk *chunk = context;
    z_stream *stream = &chunk->gzip;
    int status = stream->state
                     ? deflateReset(stream)
                     : deflateInit2(stream, GZIP_LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status != Z_OK ||
        !buffer_reset(&chunk->packed, deflateBound(stream, chunk->plain.size) + FLUSH_BYTES, &(Error){0}))
        return NULL;
    stream->next_in = chunk->plain.data;
    stream->avail_in = (uInt)chunk->plain.size;
    stream->next_out = chunk->packed.data;
    stream->avail_out = (uInt)chunk->packed.size;
    chunk->is_packed = deflate(stream, chunk->is_last ? Z_FINISH : Z_SYNC_FLUSH) >= Z_OK;
    chunk->packed.size -= stream->avail_out;
    chunk->checksum = crc32_z(0, chunk->plain.data, chunk->plain.size);
    return NULL;
}

/* Fails only for lack of memory, as `pack_gzip` does. */
static void *pack_zstd(void *context)
{
    Chunk *chunk = context;
    chunk->zstd = chunk->zstd ? chunk->zstd : ZSTD_createCCtx();
    if (!chunk->zstd || !buffer_reset(&chunk->packed, ZSTD_compressBound(chunk->plain.size), &(Error){0}))
        return NULL;
    ZSTD_CCtx_setParameter(chunk->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(chunk->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(chunk->zstd, ZSTD_c_contentSizeFlag, 0); /* or a reader might take it for the file's */
    size_t size =
        ZSTD_compress2(chunk->zstd, chunk->packed.data, chunk->packed.size, chunk->plain.data, chunk->plain.size);
    chunk->is_packed = !ZSTD_isError(size);
    chunk->packed.size = chunk->is_packed ? size : 0;
    return NULL;
}

static void start_chunk(Compressor *self, bool is_last)
{
    Chunk *chunk = &self->chunks[self->started++ % self->count];
    void *(*pack)(void *) = self->is_gzip ? pack_gzip : pack_zstd;
    chunk->is_last = is_last;
    chunk->is_packed = false;
    chunk->has_thread = !is_last && self->count > 1 && pthread_create(&chunk->thread, NULL, pack, chunk) == 0;
    if (!chunk->has_thread)
        pack(chunk);
}

static void await_chunk(Chunk *chunk)
{
    if (chunk->has_thread)
        pthread_join(chunk->thread, NULL);
    chunk->has_thread = false;
}

static bool put(const Compressor *self, const void *bytes, size_t size, Error *err)
{
    return self->output.put(self->output.context, bytes, size, err);
}

static bool end_chunk(Compressor *self, Error *err)
{
    enum { UNIX = 3 };
    static const uint8_t header[10] = {0x1F, 0x8B, Z_DEFLATED, [9] = UNIX}; /* no name, no time */
    bool is_first = !self->ended;
    Chunk *chunk = &self->chunks[self->ended++ % self->count];
    await_chunk(chunk);
    self->checksum = crc32_combine(self->checksum, chunk->checksum, (z_off_t)chunk->plain.size);
    self->size += (uint32_t)chunk->plain.size;
    chunk->plain.size = 0;
    uint32_t trailer[] = {htole32((uint32_t)self->checksum), htole32(self->size)};
    bool is_marked = !self->is_gzip && !(is_first && chunk->is_last); /* a lone frame shows its own end */
    return (chunk->is_packed || fail_no_memory(err)) &&
           (!self->is_gzip || !is_first || put(self, header, sizeof header, err)) &&
           (!is_marked || !is_first || put(self, zstd_start_mark, ZSTD_MARK_BYTES, err)) &&
           put(self, chunk->packed.data, chunk->packed.size, err) &&
           (!is_marked || !chunk->is_last || put(self, zstd_end_mark, ZSTD_MARK_BYTES, err)) &&
           (!self->is_gzip || !chunk->is_last || put(self, trailer, sizeof trailer, err));
}

bool compressor_open(Compression compression, unsigned threads, ByteOutput output, Compressor **opened, Error *err)
{
    size_t count = threads > 1 ? MIN(threads, MAX_THREADS) + 1 : 1;
    Compressor *self = *opened = calloc(1, sizeof *self + count * sizeof(Chunk));
    if (!self)
        return fail_no_memory(err);
    *self = (Compressor){.is_gzip = compression == COMPRESSION_GZIP, .output = output, .count = count};
    return true;
}

bool compressor_write(Compressor *self, const void *bytes, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        Buffer *plain = &self->chunks[self->started % self->count].plain;
        size_t room = CHUNK_BYTES - plain->size, piece = MIN(size - done, room);
        if (!buffer_reserve(plain, room, err) || !buffer_append(plain, (const uint8_t *)bytes + done, piece, err))
            return false;
        done += piece;
        if (piece == room)
            start_chunk(self, false);
        if (self->started - self->ended == self->count && !end_chunk(self, err))
            return false;
    }
    return true;
}

bool compressor_finish(Compressor *self, Error *err)
{
    start_chunk(self, true);
    while (self->ended < self->started)
        if (!end_chunk(self, err))
            return false;
    return true;
}

void compressor_close(Compressor *self)
{
    for (Chunk *chunk = self->chunks; chunk < self->chunks + self->count; chunk++) {
        await_chunk(chunk);
        deflateEnd(&chunk->gzip);
        ZSTD_freeCCtx(chunk->zstd);
        buffer_free(&chunk->plain);
        buffer_free(&chunk->packed);
    }
    free(self);
}
