/* --encoding: iconv, and a count of lines for its error messages. */
#include "io/filter.h"

#include "io/descriptor.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Filter base;
    const char *encoding;
    iconv_t converter;
    uint64_t line_feeds, returns; /* a CR ends a line only in a file that has no LF */
} Transcoder;

static void count_lines(Transcoder *self, const uint8_t *text, const uint8_t *end)
{
    for (const uint8_t *at = text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        self->line_feeds++;
    for (const uint8_t *at = text; !self->line_feeds && at < end; at++)
        self->returns += *at == '\r';
}

static bool step(Filter *base, FilterBuffers *buffers, Error *err)
{
    Transcoder *self = (Transcoder *)base;
    char *in = (char *)buffers->in, *out = (char *)buffers->out;
    size_t left = (size_t)(buffers->in_end - buffers->in),
           room = (size_t)(buffers->end - buffers->out) + FILTER_OVERRUN;
    /* Some encodings hold a letter back, in case an accent follows. No input at all asks for it. */
    bool flushes = buffers->is_last && !left;
    int problem = iconv(self->converter, flushes ? NULL : &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
    count_lines(self, buffers->out, (uint8_t *)out);
    uint64_t offset = base->taken + (uint64_t)((uint8_t *)in - buffers->in),
             line = 1 + (self->line_feeds ? self->line_feeds : self->returns);
    buffers->in = (uint8_t *)in;
    buffers->out = (uint8_t *)out;
    if (problem == EILSEQ)
        return fail(err, ERROR_DATA, "%s:%" PRIu64 ": the text at byte %" PRIu64 " is not valid %s; check --encoding",
                    base->name, line, offset, self->encoding);
    if (problem == EINVAL && buffers->is_last)
        return fail(err, ERROR_DATA,
                    "%s:%" PRIu64 ": the file ends inside the %s character at byte %" PRIu64 "; check --encoding",
                    base->name, line, self->encoding, offset);
    return true;
}

static void close_transcoder(Filter *base)
{
    iconv_close(((Transcoder *)base)->converter);
    free(base);
}

bool transcoder_open(const char *encoding, Filter **opened, Error *err)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == EINVAL
                   ? descriptor_check_free("the tables of --encoding", err) &&
                         fail(err, ERROR_USAGE, "--encoding: %s is not known; iconv -l lists those that are",
                              quoted(encoding).text)
                   : fail(err, ERROR_SYSTEM, "--encoding: %s", strerror(errno));
    Transcoder *self = calloc(1, sizeof *self);
    if (!self) {
        iconv_close(converter);
        return fail_no_memory(err);
    }
    self->base.step = step;
    self->base.close = close_transcoder;
    self->encoding = encoding;
    self->converter = converter;
    *opened = &self->base;
    return true;
}
