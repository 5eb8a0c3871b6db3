#include "io/compression/speculation.h"

#include "io/compression/inflater.h"
#include "io/compression/zstd_marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the number of one parameter */
#include <zstd.h>

enum {
    INPUT_BYTES = 128 << 10,
    LEAST_INPUT_BYTES = 16,             /* more than any signature */
    LEAST_SPECULATED_BYTES = 128 << 10, /* less would not be worth its buffer */
    MOST_READ_BYTES = 2 * MOST_SPECULATED_BYTES,
    MOST_STARTS = 8,
};

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Input;

/* A kind of place where decompressing can start. */
typedef struct {
    uint8_t signature[4];
    size_t size;
    bool follows_signature;
    void (*decompress)(Speculator *self, Speculation *speculation);
} StartKind;

struct Speculator {
    const ArchiveFile *file;
    Inflater *gzip;
    ZSTD_DCtx *zstd;
    const StartKind *kinds[2]; /* the one that worked last comes first */
    uint64_t at;               /* the next byte to decompress */
    size_t made;               /* in the speculation's buffer, also past its last boundary */
    uint64_t input_offset;
    size_t input_size;
    uint8_t input[INPUT_BYTES];
};

static void decompress_members(Speculator *self, Speculation *speculation);
static void decompress_blocks(Speculator *self, Speculation *speculation);
static void decompress_frames(Speculator *self, Speculation *speculation);

static const StartKind gzip_member = {{GZIP_FIRST_BYTE, 0x8B, 8}, 3, false, decompress_members};
static const StartKind empty_block = {{0, 0, 0xFF, 0xFF}, 4, true, decompress_blocks};
static const StartKind zstd_frame = {{0x28, 0xB5, 0x2F, 0xFD}, 4, false, decompress_frames};

/* At least LEAST_INPUT_BYTES at `offset`. There are none if they cannot be read, or so near the file's end. */
static Input input_at(Speculator *self, uint64_t offset)
{
    const ArchiveFile *file = self->file;
    if (offset < self->input_offset || offset + LEAST_INPUT_BYTES > self->input_offset + self->input_size) {
        size_t size = MIN(INPUT_BYTES, file->size - MIN(offset, file->size));
        bool is_read = size >= LEAST_INPUT_BYTES &&
                       source_read_range(file->source, file->index, file->fd, offset, size, self->input, &(Error){0});
        self->input_offset = offset;
        self->input_size = is_read ? size : 0;
    }
    size_t passed = offset - self->input_offset;
    return (Input){self->input + passed, self->input_size - passed};
}

/* On compressed data, memchr is several times as fast as memmem. */
static const uint8_t *find_signature(Input input, const StartKind *kind)
{
    size_t last = kind->size - 1;
    const uint8_t *end = input.bytes + input.size;
    for (const uint8_t *at = input.bytes + MIN(last, input.size);
         (at = memchr(at, kind->signature[last], (size_t)(end - at))); at++)
        if (memcmp(at - last, kind->signature, last) == 0)
            return at - last;
    return NULL;
}

/* The first start of a kind from `from` on; `to` or more if there is none before that. */
static uint64_t find_start(Speculator *self, const StartKind *kind, uint64_t from, uint64_t to)
{
    size_t distance = kind->follows_signature ? kind->size : 0;
    Input input;
    for (uint64_t at = from - MIN(from, distance); at < to && (input = input_at(self, at)).size;
         at += input.size - (kind->size - 1)) {
        const uint8_t *found = find_signature(input, kind);
        if (found)
            return at + (size_t)(found - input.bytes) + distance;
    }
    return to;
}

/* Data may go on for long with no output, so a speculation's input is limited too. */
static Input next_input(Speculator *self, const Speculation *speculation)
{
    Input input = input_at(self, self->at);
    input.size = self->at - speculation->start < MOST_READ_BYTES ? input.size : 0;
    return input;
}

static void end_here(const Speculator *self, Speculation *speculation)
{
    speculation->end = self->at;
    speculation->bytes.size = self->made;
}

/* Having no input or no room counts as corrupt data. */
static InflateStatus inflate_more(Speculator *self, Speculation *speculation, Input input)
{
    Buffer *bytes = &speculation->bytes;
    FilterBuffers buffers = {input.bytes, input.bytes + input.size, bytes->data + self->made,
                             bytes->data + bytes->capacity, false};
    InflateStatus status = input.size ? inflater_run(self->gzip, &buffers) : INFLATE_CORRUPT;
    self->at += (size_t)(buffers.in - input.bytes);
    self->made = (size_t)(buffers.out - bytes->data);
    return buffers.out == buffers.end ? INFLATE_CORRUPT : status;
}

static void decompress_members(Speculator *self, Speculation *speculation)
{
    while (self->at < speculation->to) {
        Input input = next_input(self, speculation);
        if (!input.size || *input.bytes != GZIP_FIRST_BYTE)
            return;
        inflater_restart(self->gzip);
        InflateStatus status;
        do
            status = inflate_more(self, speculation, next_input(self, speculation));
        while (status == INFLATE_GOES_ON);
        bool is_bgzip = inflater_is_bgzip(self->gzip), is_first = speculation->end == speculation->start;
        if (status != INFLATE_ENDED || (is_bgzip && !inflater_tally(self->gzip).size) ||
            (!is_first && is_bgzip != speculation->is_bgzip))
            return;
        speculation->is_bgzip = is_bgzip;
        end_here(self, speculation);
    }
}

/* ISA-L does not stop between blocks. So past the span, its input is cut after each signature of an empty block. */
static void decompress_blocks(Speculator *self, Speculation *speculation)
{
    uint64_t search_start = speculation->to - empty_block.size;
    inflater_resume(self->gzip, (GzipTally){0}, NULL, 0);
    do {
        Input input = next_input(self, speculation);
        if (self->at < search_start) {
            input.size = MIN(input.size, search_start - self->at);
        } else if (input.size) {
            const uint8_t *found = find_signature(input, &empty_block);
            input.size = found ? (size_t)(found - input.bytes) + empty_block.size : input.size - (empty_block.size - 1);
        }
        if (inflate_more(self, speculation, input) != INFLATE_GOES_ON)
            return;
    } while (self->at < speculation->to || !inflater_is_between_blocks(self->gzip));
    speculation->checksum = inflater_tally(self->gzip).checksum;
    end_here(self, speculation);
}

static void decompress_frames(Speculator *self, Speculation *speculation)
{
    ZSTD_outBuffer out = {speculation->bytes.data, speculation->bytes.capacity, 0};
    ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
    while (self->at < speculation->to) {
        size_t status = 1;
        for (Input input;
             status && !ZSTD_isError(status) && out.pos < out.size && (input = next_input(self, speculation)).size;) {
            ZSTD_inBuffer in = {input.bytes, input.size, 0};
            status = ZSTD_decompressStream(self->zstd, &out, &in);
            self->at += in.pos;
            self->made = out.pos;
        }
        if (status || self->at - speculation->end == ZSTD_MARK_BYTES)
            return;
        end_here(self, speculation);
    }
}

static bool try_starts(Speculator *self, const StartKind *kind, Speculation *speculation)
{
    uint64_t from = speculation->from, to = speculation->to;
    for (unsigned tries = 0; tries < MOST_STARTS && speculation->wasted < MOST_SPECULATED_BYTES; tries++) {
        uint64_t start = find_start(self, kind, from, to);
        speculation->wasted += (start - from) / 4; /* searching is quicker than decompressing */
        if (start >= to || !buffer_reserve(&speculation->bytes, MOST_SPECULATED_BYTES, &(Error){0}))
            return false;
        speculation->start = speculation->end = self->at = start;
        speculation->is_within_member = kind->follows_signature;
        self->made = 0;
        kind->decompress(self, speculation);
        speculation->bytes.size = speculation->bytes.size < LEAST_SPECULATED_BYTES ? 0 : speculation->bytes.size;
        speculation->wasted += self->made - speculation->bytes.size;
        if (speculation->bytes.size)
            return true;
        speculation->wasted += self->at - start;
        from = start + 1;
    }
    return false;
}

void speculate(Speculator *self, Speculation *speculation)
{
    const StartKind *first = self->kinds[0], *second = self->kinds[1];
    if (!try_starts(self, first, speculation) && second && try_starts(self, second, speculation)) {
        self->kinds[0] = second;
        self->kinds[1] = first;
    }
}

Speculator *speculator_open(const ArchiveFile *file)
{
    Speculator *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    bool is_gzip = file->compression == COMPRESSION_GZIP;
    self->file = file;
    self->kinds[0] = is_gzip ? &gzip_member : &zstd_frame;
    self->kinds[1] = is_gzip ? &empty_block : NULL;
    /* With a stable buffer for its output, libzstd allocates no window, whatever size a frame claims. */
    if (is_gzip ? inflater_open(&self->gzip, &(Error){0})
                : (self->zstd = ZSTD_createDCtx()) &&
                      !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_stableOutBuffer, 1)))
        return self;
    speculator_close(self);
    return NULL;
}

void speculator_close(Speculator *self)
{
    if (self) {
        inflater_close(self->gzip);
        ZSTD_freeDCtx(self->zstd);
    }
    free(self);
}
