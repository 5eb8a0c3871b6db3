/* io/filter.h: what a file's bytes pass through before they are read: a decompressor, a change of encoding. */
#pragma once

#include "base/error.h"
#include "io/path.h"

#include <stdint.h>

enum {
    FILTER_INPUT_BYTES = 128 << 10,
    FILTER_OVERRUN = 32, /* so that the last character always fits, `transcoder_open`'s may write this far past `end` */
};

/* A filter's step takes bytes from `in` and puts bytes at `out`, and moves both on. */
typedef struct {
    const uint8_t *in, *in_end;
    uint8_t *out, *end;
    bool is_last; /* nothing follows `in_end` */
} FilterBuffers;

/* Made by the functions below. The source runs it. */
typedef struct Filter Filter;
struct Filter {
    /* Makes nothing only if it needs more input, or has ended. What it made before a failure is good. */
    bool (*step)(Filter *self, FilterBuffers *buffers, Error *err);
    void (*close)(Filter *self);
    const char *name; /* of the file */
    uint64_t taken;   /* by earlier steps */

    Filter *upstream; /* NULL for the file itself */
    uint8_t input[FILTER_INPUT_BYTES];
    size_t head, size; /* of `input` */
    bool needs_input, has_all_input;
    Error failure;
};

/* Joined members or frames are read as one. */
MUST_CHECK bool decompressor_open(Compression compression, Filter **opened, Error *err);

/* Makes UTF-8 of text in `encoding`, which is a name that iconv knows. */
MUST_CHECK bool transcoder_open(const char *encoding, Filter **opened, Error *err);
