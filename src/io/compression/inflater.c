/* zlib reads the headers. ISA-L 2.30 loses its place in one that arrives in pieces. */
#include "io/compression/inflater.h"

#include "base/arena.h"

#include <isa-l/igzip_lib.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#define ISAL_FUNCTIONS(X) X(isal_inflate_init) X(isal_inflate_set_dict) X(isal_inflate)

static struct {
    ISAL_FUNCTIONS(LIBRARY_POINTER)
} loaded;

static const Symbol symbols[] = {ISAL_FUNCTIONS(LIBRARY_SYMBOL)};
Library libisal = {"libisal.so.2", "libisal2", symbols, COUNT_OF(symbols), false};

struct Inflater {
    z_stream header_stream;
    gz_header header;
    uint8_t extra[256]; /* the start of the header's extra field */
    bool is_past_header;
    const char *problem;
    struct inflate_state blocks;
};

bool inflater_open(Inflater **opened, Error *err)
{
    enum { GZIP_OR_ZLIB_WRAPPER = 32 };
    *opened = NULL;
    if (!library_load(&libisal, err))
        return false;
    Inflater *self = calloc(1, sizeof *self);
    if (!self || inflateInit2(&self->header_stream, MAX_WBITS + GZIP_OR_ZLIB_WRAPPER) != Z_OK) {
        free(self);
        return fail_no_memory(err);
    }
    inflater_restart(self);
    *opened = self;
    return true;
}

void inflater_restart(Inflater *self)
{
    inflateReset(&self->header_stream);
    self->header = (gz_header){.extra = self->extra, .extra_max = sizeof self->extra};
    inflateGetHeader(&self->header_stream, &self->header);
    self->is_past_header = false;
    self->problem = NULL;
}

void inflater_resume(Inflater *self, GzipTally tally, const uint8_t *history, size_t history_size)
{
    loaded.isal_inflate_init(&self->blocks);
    if (history_size)
        loaded.isal_inflate_set_dict(&self->blocks, (uint8_t *)history, (uint32_t)history_size);
    self->blocks.crc_flag = ISAL_GZIP_NO_HDR_VER;
    self->blocks.crc = tally.checksum;
    self->blocks.total_out = tally.size;
    self->is_past_header = true;
    self->problem = NULL;
}

static void read_header(Inflater *self, FilterBuffers *buffers)
{
    enum { AT_FIRST_BLOCK = 128, IS_ZLIB = -1 };
    z_stream *stream = &self->header_stream;
    stream->next_in = buffers->in;
    stream->avail_in = (uInt)MIN(buffers->in_end - buffers->in, INT_MAX);
    stream->next_out = buffers->out; /* with no room, but zlib refuses NULL */
    int status = inflate(stream, Z_BLOCK);
    buffers->in = stream->next_in;
    if (status != Z_OK && status != Z_BUF_ERROR) {
        self->problem = stream->msg ? stream->msg : zError(status);
    } else if (stream->data_type & AT_FIRST_BLOCK) {
        inflater_resume(self, (GzipTally){0}, NULL, 0);
        self->blocks.crc_flag = self->header.done == IS_ZLIB ? ISAL_ZLIB_NO_HDR_VER : ISAL_GZIP_NO_HDR_VER;
    }
}

/* ISA-L counts the bytes of a copy from too far back, though it never wrote them. It does not say how many. */
static void drop_last_copy(struct inflate_state *state, const uint8_t *start)
{
    int32_t held = MIN(state->tmp_out_valid - state->tmp_out_processed, ISAL_DEF_MAX_MATCH);
    state->tmp_out_valid -= held;
    state->next_out -= MIN(state->next_out - start, ISAL_DEF_MAX_MATCH - held);
}

static void read_blocks(Inflater *self, FilterBuffers *buffers)
{
    struct inflate_state *state = &self->blocks;
    state->next_in = (uint8_t *)buffers->in;
    state->avail_in = (uint32_t)MIN(buffers->in_end - buffers->in, INT_MAX);
    state->next_out = buffers->out;
    state->avail_out = (uint32_t)MIN(buffers->end - buffers->out, INT_MAX);
    int status = loaded.isal_inflate(state);
    if (status == ISAL_INVALID_LOOKBACK)
        drop_last_copy(state, buffers->out);
    buffers->in = state->next_in;
    buffers->out = state->next_out;
    self->problem = status == ISAL_DECOMP_OK            ? NULL
                    : status == ISAL_INCORRECT_CHECKSUM ? "incorrect data check"
                    : status == ISAL_INVALID_LOOKBACK   ? "invalid distance too far back"
                    : status == ISAL_INVALID_SYMBOL     ? "invalid code"
                                                        : "invalid block";
}

/* ISA-L stops at once at corrupt data, though it may hold good bytes for which there was no room. */
static bool give_held_bytes(struct inflate_state *state, FilterBuffers *buffers)
{
    size_t size = (size_t)MIN(state->tmp_out_valid - state->tmp_out_processed, buffers->end - buffers->out);
    buffers->out = mempcpy(buffers->out, state->tmp_out_buffer + state->tmp_out_processed, size);
    state->tmp_out_processed += (int32_t)size;
    return state->tmp_out_processed == state->tmp_out_valid;
}

InflateStatus inflater_run(Inflater *self, FilterBuffers *buffers)
{
    if (!self->is_past_header && !self->problem)
        read_header(self, buffers);
    if (!self->is_past_header)
        return self->problem ? INFLATE_CORRUPT : INFLATE_GOES_ON;
    if (!self->problem)
        read_blocks(self, buffers);
    if (self->problem)
        return give_held_bytes(&self->blocks, buffers) ? INFLATE_CORRUPT : INFLATE_GOES_ON;
    return self->blocks.block_state == ISAL_BLOCK_FINISH ? INFLATE_ENDED : INFLATE_GOES_ON;
}

const char *inflater_problem(const Inflater *self)
{
    return self->problem;
}

bool inflater_is_between_blocks(const Inflater *self)
{
    const struct inflate_state *state = &self->blocks;
    return self->is_past_header && !self->problem &&
           (state->block_state == ISAL_BLOCK_NEW_HDR || state->block_state == ISAL_BLOCK_HDR) &&
           !state->read_in_length && !state->tmp_in_size && state->tmp_out_processed == state->tmp_out_valid;
}

GzipTally inflater_tally(const Inflater *self)
{
    return (GzipTally){self->blocks.crc, self->blocks.total_out};
}

/* bgzip puts the subfield "BC" in every header. A subfield is two letters, a length of two bytes, and the data. */
bool inflater_is_bgzip(const Inflater *self)
{
    enum { SUBFIELD_HEAD = 4 };
    const uint8_t *extra = self->header.extra;
    size_t size = extra ? MIN(self->header.extra_len, self->header.extra_max) : 0;
    for (size_t at = 0; at + SUBFIELD_HEAD <= size; at += SUBFIELD_HEAD + (extra[at + 2] | (size_t)extra[at + 3] << 8))
        if (memcmp(extra + at, "BC\2\0", SUBFIELD_HEAD) == 0)
            return true;
    return false;
}

void inflater_close(Inflater *self)
{
    if (self)
        inflateEnd(&self->header_stream);
    free(self);
}
