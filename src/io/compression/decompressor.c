/* An archive is one or more members, which zstd calls frames. It must end where one of them does. bgzip and
 * seam also mark their last member, so that a cut between members shows too. */
#include "io/compression/decompressor.h"

#include "io/compression/inflater.h"
#include "io/compression/zstd_marks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef enum { MEMBER_GOES_ON, MEMBER_ENDED, MEMBER_ALIEN, MEMBER_FAILED } MemberStatus;

typedef struct {
    Filter base;
    const char *format;
    Inflater *gzip;  /* NULL for zstd */
    ZSTD_DCtx *zstd; /* NULL for gzip */
    bool is_in_member;
    uint64_t member_start;

    bool is_in_bgzip; /* a bgzip member with data has been read, and bgzip's empty end block has not followed */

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

static MemberStatus end_gzip_member(Decompressor *self, Error *err)
{
    bool is_bgzip = inflater_is_bgzip(self->gzip);
    if (self->is_in_bgzip && !is_bgzip) {
        fail_cut_bgzip(self, self->member_start, err);
        return MEMBER_FAILED;
    }
    self->is_in_bgzip = is_bgzip && inflater_tally(self->gzip).size;
    inflater_restart(self->gzip);
    return MEMBER_ENDED;
}

static MemberStatus run_gzip(Decompressor *self, FilterBuffers *buffers, Error *err)
{
    if (!self->is_in_member && *buffers->in != GZIP_FIRST_BYTE)
        return MEMBER_ALIEN;
    InflateStatus status = inflater_run(self->gzip, buffers);
    if (status == INFLATE_CORRUPT)
        return fail_corrupt(self, inflater_problem(self->gzip), err);
    return status == INFLATE_ENDED ? end_gzip_member(self, err) : MEMBER_GOES_ON;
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
    inflater_close(self->gzip);
    ZSTD_freeDCtx(self->zstd);
    free(self);
}

bool decompressor_skip(Filter *filter, const Speculation *speculation)
{
    Decompressor *self = (Decompressor *)filter;
    const Buffer *bytes = &speculation->bytes;
    if (speculation->is_within_member) {
        if (!self->is_in_member || !inflater_is_between_blocks(self->gzip))
            return false;
        GzipTally before = inflater_tally(self->gzip);
        GzipTally after = {(uint32_t)crc32_combine(before.checksum, speculation->checksum, (z_off_t)bytes->size),
                           before.size + (uint32_t)bytes->size};
        inflater_resume(self->gzip, after, bytes->data + bytes->size - GZIP_HISTORY_BYTES, GZIP_HISTORY_BYTES);
    } else {
        if (self->is_in_member || (self->is_in_bgzip && !speculation->is_bgzip))
            return false;
        self->is_in_bgzip = speculation->is_bgzip;
    }
    filter_pass_over(filter, speculation->end - speculation->start);
    filter->made += bytes->size;
    return true;
}

bool decompressor_open(Compression compression, Filter **opened, Error *err)
{
    Decompressor *self = calloc(1, sizeof *self);
    if (!self)
        return fail_no_memory(err);
    bool is_gzip = compression == COMPRESSION_GZIP;
    if (is_gzip ? !inflater_open(&self->gzip, err) : !(self->zstd = ZSTD_createDCtx()) && !fail_no_memory(err)) {
        free(self);
        return false;
    }
    self->base.step = step;
    self->base.close = close_decompressor;
    self->format = is_gzip ? "gzip" : "zstd";
    *opened = &self->base;
    return true;
}
