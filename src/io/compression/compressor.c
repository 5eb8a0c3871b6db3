/* Segments of a fixed size are compressed each by itself. Deflated ones end on a whole byte, so that between one header
 * and one trailer (RFC 1952) they are an ordinary gzip member. For zstd each is a frame: libzstd could make a single
 * frame on threads, but crashes if memory runs out as it starts them. */
#include "io/compression/compressor.h"

#include "base/buffer.h"
#include "io/compression/zstd_marks.h"

#include <endian.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    SEGMENT_BYTES = 1 << 20,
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
} Segment;

struct Compressor {
    bool is_gzip;
    ByteOutput output;
    uLong checksum;
    uint32_t size;  /* modulo 2^32, as gzip's trailer has it */
    size_t started; /* segments handed to a thread; the segment after them is being filled */
    size_t ended;   /* segments that have been written */
    size_t count;
    Segment segments[]; /* a ring */
};

/* `packed` has room for all that deflate can make, so this fails only for lack of memory. */
static void *pack_gzip(void *context)
{
    enum { MEMORY_LEVEL = 8, FLUSH_BYTES = 16 };
    Segment *segment = context;
    z_stream *stream = &segment->gzip;
    int status = stream->state
                     ? deflateReset(stream)
                     : deflateInit2(stream, GZIP_LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status != Z_OK ||
        !buffer_reset(&segment->packed, deflateBound(stream, segment->plain.size) + FLUSH_BYTES, &(Error){0}))
        return NULL;
    stream->next_in = segment->plain.data;
    stream->avail_in = (uInt)segment->plain.size;
    stream->next_out = segment->packed.data;
    stream->avail_out = (uInt)segment->packed.size;
    segment->is_packed = deflate(stream, segment->is_last ? Z_FINISH : Z_SYNC_FLUSH) >= Z_OK;
    segment->packed.size -= stream->avail_out;
    segment->checksum = crc32_z(0, segment->plain.data, segment->plain.size);
    return NULL;
}

/* Fails only for lack of memory, as `pack_gzip` does. */
static void *pack_zstd(void *context)
{
    Segment *segment = context;
    segment->zstd = segment->zstd ? segment->zstd : ZSTD_createCCtx();
    if (!segment->zstd || !buffer_reset(&segment->packed, ZSTD_compressBound(segment->plain.size), &(Error){0}))
        return NULL;
    ZSTD_CCtx_setParameter(segment->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(segment->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(segment->zstd, ZSTD_c_contentSizeFlag, 0); /* it could pass for the whole file's size */
    size_t size = ZSTD_compress2(segment->zstd, segment->packed.data, segment->packed.size, segment->plain.data,
                                 segment->plain.size);
    segment->is_packed = !ZSTD_isError(size);
    segment->packed.size = segment->is_packed ? size : 0;
    return NULL;
}

static void start_segment(Compressor *self, bool is_last)
{
    Segment *segment = &self->segments[self->started++ % self->count];
    void *(*pack)(void *) = self->is_gzip ? pack_gzip : pack_zstd;
    segment->is_last = is_last;
    segment->is_packed = false;
    segment->has_thread = !is_last && self->count > 1 && pthread_create(&segment->thread, NULL, pack, segment) == 0;
    if (!segment->has_thread)
        pack(segment);
}

static void await_segment(Segment *segment)
{
    if (segment->has_thread)
        pthread_join(segment->thread, NULL);
    segment->has_thread = false;
}

static bool put(const Compressor *self, const void *bytes, size_t size, Error *err)
{
    return self->output.put(self->output.context, bytes, size, err);
}

static bool end_segment(Compressor *self, Error *err)
{
    enum { UNIX = 3 };
    static const uint8_t header[10] = {0x1F, 0x8B, Z_DEFLATED, [9] = UNIX}; /* no name, no time */
    bool is_first = !self->ended;
    Segment *segment = &self->segments[self->ended++ % self->count];
    await_segment(segment);
    self->checksum = crc32_combine(self->checksum, segment->checksum, (z_off_t)segment->plain.size);
    self->size += (uint32_t)segment->plain.size;
    segment->plain.size = 0;
    uint32_t trailer[] = {htole32((uint32_t)self->checksum), htole32(self->size)};
    bool is_marked = !self->is_gzip && !(is_first && segment->is_last); /* a lone frame shows its own end */
    return (segment->is_packed || fail_no_memory(err)) &&
           (!self->is_gzip || !is_first || put(self, header, sizeof header, err)) &&
           (!is_marked || !is_first || put(self, zstd_start_mark, ZSTD_MARK_BYTES, err)) &&
           put(self, segment->packed.data, segment->packed.size, err) &&
           (!is_marked || !segment->is_last || put(self, zstd_end_mark, ZSTD_MARK_BYTES, err)) &&
           (!self->is_gzip || !segment->is_last || put(self, trailer, sizeof trailer, err));
}

bool compressor_open(Compression compression, unsigned threads, ByteOutput output, Compressor **opened, Error *err)
{
    size_t count = threads > 1 ? MIN(threads, MAX_THREADS) + 1 : 1;
    Compressor *self = *opened = calloc(1, sizeof *self + count * sizeof(Segment));
    if (!self)
        return fail_no_memory(err);
    *self = (Compressor){.is_gzip = compression == COMPRESSION_GZIP, .output = output, .count = count};
    return true;
}

bool compressor_write(Compressor *self, const void *bytes, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        Buffer *plain = &self->segments[self->started % self->count].plain;
        size_t room = SEGMENT_BYTES - plain->size, piece = MIN(size - done, room);
        if (!buffer_reserve(plain, room, err) || !buffer_append(plain, (const uint8_t *)bytes + done, piece, err))
            return false;
        done += piece;
        if (piece == room)
            start_segment(self, false);
        if (self->started - self->ended == self->count && !end_segment(self, err))
            return false;
    }
    return true;
}

bool compressor_finish(Compressor *self, Error *err)
{
    start_segment(self, true);
    while (self->ended < self->started)
        if (!end_segment(self, err))
            return false;
    return true;
}

void compressor_close(Compressor *self)
{
    for (Segment *segment = self->segments; segment < self->segments + self->count; segment++) {
        await_segment(segment);
        deflateEnd(&segment->gzip);
        ZSTD_freeCCtx(segment->zstd);
        buffer_free(&segment->plain);
        buffer_free(&segment->packed);
    }
    free(self);
}
