/* An archive is one or more members, which zstd calls frames. It must end where one of them does. bgzip and
 * seam also mark their last member, so that a cut between members shows too. */
#include "io/filter.h"

#include "io/zstd_marks.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef enum { MEMBER_GOES_ON, MEMBER_ENDED, MEMBER_ALIEN, MEMBER_FAILED } MemberStatus;

typedef struct {
    Filter base;
    const char *format;
    z_stream gzip;
    ZSTD_DCtx *zstd; /* NULL for gzip */
    bool is_in_member;
    uint64_t member_start;

    gz_header header;   /* of the current gzip member */
    uint8_t extra[256]; /* the start of that header's extra field */
    bool is_in_bgzip;   /* a bgzip member with data has been read, and bgzip's empty end block has not followed */

    uint8_t frame_head[ZSTD_MARK_BYTES]; /* the first bytes of the current zstd frame */
    uint64_t frame_bytes;                /* taken of that frame so far */
    uint64_t open_marks;                 /* start marks whose end marks have not followed */
} Decompressor;

static MemberStatus fail_corrupt(const Decompressor *self, const char *cause, Error *err)
{
    error_set(err, ERROR_DATA, "%s: the %s data is corrupt: %s", self->base.name, self->format, cause);
    return MEMBER_FAILED;
}

/* `end` is the offset at which the missing end block should be. */
static bool fail_cut_bgzip(const Decompressor *self, uint64_t end, Error *err)
{
    return fail(err, ERROR_DATA,
                "%s: the file is cut off: its bgzip data stops at byte %" PRIu64
                " with no end block; to read it anyway, pipe it in from gzip -dc",
                self->base.name, end);
}

/* bgzip puts the subfield "BC" in every header. A subfield is two letters, a length of two bytes, and the data. */
static bool is_bgzip_header(const gz_header *header)
{
    enum { SUBFIELD_HEAD = 4 };
    const uint8_t *extra = header->extra;
    size_t size = extra ? MIN(header->extra_len, header->extra_max) : 0;
    for (size_t at = 0; at + SUBFIELD_HEAD <= size; at += SUBFIELD_HEAD + (extra[at + 2] | (size_t)extra[at + 3] << 8))
        if (memcmp(extra + at, "BC\2\0", SUBFIELD_HEAD) == 0)
            return true;
    return false;
}

static MemberStatus end_gzip_member(Decompressor *self, Error *err)
{
    bool is_bgzip = is_bgzip_header(&self->header);
    if (self->is_in_bgzip && !is_bgzip) {
        fail_cut_bgzip(self, self->member_start, err);
        return MEMBER_FAILED;
    }
    self->is_in_bgzip = is_bgzip && self->gzip.total_out;
    inflateReset(&self->gzip);
    return MEMBER_ENDED;
}

static MemberStatus run_gzip(Decompressor *self, FilterBuffers *buffers, Error *err)
{
    enum { FIRST_BYTE = 0x1F };
    z_stream *stream = &self->gzip;
    if (!stream->total_in) {
        if (*buffers->in != FIRST_BYTE)
            return MEMBER_ALIEN;
        self->header = (gz_header){.extra = self->extra, .extra_max = sizeof self->extra};
        inflateGetHeader(stream, &self->header);
    }
    stream->next_in = buffers->in;
    stream->avail_in = (uInt)(buffers->in_end - buffers->in);
    stream->next_out = buffers->out;
    stream->avail_out = (uInt)MIN(buffers->end - buffers->out, INT_MAX);
    int status = inflate(stream, Z_NO_FLUSH);
    buffers->in = stream->next_in;
    buffers->out = stream->next_out;
    switch (status) {
    case Z_OK:
    case Z_BUF_ERROR:
        return MEMBER_GOES_ON;
    case Z_STREAM_END:
        return end_gzip_member(self, err);
    case Z_MEM_ERROR:
        (void)fail_no_memory(err);
        return MEMBER_FAILED;
    default:
        return fail_corrupt(self, stream->msg ? stream->msg : zError(status), err);
    }
}

static MemberStatus end_zstd_frame(Decompressor *self, Error *err)
{
    bool may_be_mark = self->frame_bytes == ZSTD_MARK_BYTES;
    self->frame_bytes = 0;
    if (may_be_mark && memcmp(self->frame_head, zstd_start_mark, ZSTD_MARK_BYTES) == 0)
        self->open_marks++;
    if (may_be_mark && memcmp(self->frame_head, zstd_end_mark, ZSTD_MARK_BYTES) == 0) {
        if (!self->open_marks)
            return fail_corrupt(self, "its start is missing", err);
        self->open_marks--;
    }
    return MEMBER_ENDED;
}

static MemberStatus run_zstd(Decompressor *self, FilterBuffers *buffers, Error *err)
{
    ZSTD_inBuffer in = {buffers->in, (size_t)(buffers->in_end - buffers->in), 0};
    ZSTD_outBuffer out = {buffers->out, (size_t)(buffers->end - buffers->out), 0};
    size_t status = ZSTD_decompressStream(self->zstd, &out, &in);
    if (self->frame_bytes + in.pos <= ZSTD_MARK_BYTES)
        memcpy(self->frame_head + self->frame_bytes, buffers->in, in.pos);
    self->frame_bytes += in.pos;
    buffers->in += in.pos;
    buffers->out += out.pos;
    switch (ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error:
        return status ? MEMBER_GOES_ON : end_zstd_frame(self, err);
    case ZSTD_error_prefix_unknown:
        return MEMBER_ALIEN;
    case ZSTD_error_memory_allocation:
        (void)fail_no_memory(err);
        return MEMBER_FAILED;
    case ZSTD_error_frameParameter_windowTooLarge:
        error_set(err, ERROR_DATA, "%s: its zstd window is over 128 MiB; pipe it in from zstd -dc --long=31",
                  self->base.name);
        return MEMBER_FAILED;
    default:
        return fail_corrupt(self, ZSTD_getErrorName(status), err);
    }
}

static bool fail_alien(const Decompressor *self, Error *err)
{
    if (!self->member_start)
        return fail(err, ERROR_DATA,
                    "%s: it is not %s data, though its name says so; rename it, or give it as standard input",
                    self->base.name, self->format);
    return fail(err, ERROR_DATA, "%s: the %s data ends at byte %" PRIu64 ", and is followed by something else",
                self->base.name, self->format, self->member_start);
}

static bool step(Filter *base, FilterBuffers *buffers, Error *err)
{
    Decompressor *self = (Decompressor *)base;
    const uint8_t *start = buffers->in;
    MemberStatus member = MEMBER_ENDED;
    while (member == MEMBER_ENDED && buffers->out < buffers->end) {
        if (!self->is_in_member) {
            bool may_be_padded = !self->zstd && (base->taken || buffers->in > start); /* with zeros, as gzip allows */
            while (may_be_padded && buffers->in < buffers->in_end && !*buffers->in)
                buffers->in++;
            if (buffers->in == buffers->in_end)
                break;
            self->member_start = base->taken + (uint64_t)(buffers->in - start);
        }
        member = self->zstd ? run_zstd(self, buffers, err) : run_gzip(self, buffers, err);
        self->is_in_member = member != MEMBER_ENDED;
    }
    if (member == MEMBER_ALIEN)
        return fail_alien(self, err);
    if (member == MEMBER_FAILED)
        return false;
    if (!buffers->is_last || buffers->out == buffers->end)
        return true;
    if (self->is_in_member || self->open_marks || !base->taken)
        return fail(err, ERROR_DATA, "%s: the file is cut off: it ends at byte %" PRIu64 ", before its %s data does",
                    base->name, base->taken, self->format);
    return !self->is_in_bgzip || fail_cut_bgzip(self, base->taken, err);
}

static void close_decompressor(Filter *base)
{
    Decompressor *self = (Decompressor *)base;
    inflateEnd(&self->gzip);
    ZSTD_freeDCtx(self->zstd);
    free(self);
}

bool decompressor_open(Compression compression, Filter **opened, Error *err)
{
    enum { GZIP_WRAPPER = 16 };
    Decompressor *self = calloc(1, sizeof *self);
    bool is_gzip = compression == COMPRESSION_GZIP;
    if (self && !is_gzip)
        self->zstd = ZSTD_createDCtx();
    if (!self || (is_gzip ? inflateInit2(&self->gzip, MAX_WBITS + GZIP_WRAPPER) != Z_OK : !self->zstd)) {
        free(self);
        return fail_no_memory(err);
    }
    self->base.step = step;
    self->base.close = close_decompressor;
    self->format = is_gzip ? "gzip" : "zstd";
    *opened = &self->base;
    return true;
}
