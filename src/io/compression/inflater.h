/* io/compression/inflater.h: decompresses one gzip member (RFC 1952) after another, with ISA-L. */
#pragma once

#include "io/filter.h"
#include "io/library.h"

enum { GZIP_FIRST_BYTE = 0x1F, GZIP_HISTORY_BYTES = 32 << 10 };

extern Library libisal;

typedef struct Inflater Inflater;

typedef enum { INFLATE_GOES_ON, INFLATE_ENDED, INFLATE_CORRUPT } InflateStatus;

/* What a member's trailer says of its bytes; here also of some of them. */
typedef struct {
    uint32_t checksum;
    uint32_t size; /* modulo 2^32 */
} GzipTally;

/* The inflater expects a member's header. The header of a zlib stream will also do. */
MUST_CHECK bool inflater_open(Inflater **opened, Error *err);

/* Makes it expect a header again. */
void inflater_restart(Inflater *inflater);

/* Makes it expect a block within a member, after bytes that add up to `tally` and end with `history`. */
void inflater_resume(Inflater *inflater, GzipTally tally, const uint8_t *history, size_t history_size);

/* Goes on until the member ends, the input is used up, or there is no more room. */
InflateStatus inflater_run(Inflater *inflater, FilterBuffers *buffers);

/* Why the data is corrupt. */
const char *inflater_problem(const Inflater *inflater);

/* Whether a block has ended exactly where the input did, another must follow, and all bytes have come out. */
bool inflater_is_between_blocks(const Inflater *inflater);

GzipTally inflater_tally(const Inflater *inflater);

/* Whether the last header that was read is one of bgzip's. */
bool inflater_is_bgzip(const Inflater *inflater);

/* `inflater` may be NULL. */
void inflater_close(Inflater *inflater);
