/* io/filter.h: what a file's bytes pass through before they are read: a decompressor, a change of encoding. */
#pragma once

#include "base/error.h"
#include "io/path.h"

#include <stdint.h>

enum {
    FILTER_INPUT_BYTES = 128 << 10,
    FILTER_OVERRUN = 32, /* a transcoder may write this far past `end`, so that its last character always fits */
};

/* A filter's step takes bytes from `in` and puts bytes at `out`, and moves both on. */
typedef struct {
    const uint8_t *in, *in_end;
    uint8_t *out, *end;
    bool is_last; /* nothing follows `in_end` */
} FilterBuffers;

/* One link of a chain that the source runs. `decompressor_open` and `transcoder_open` make them. */
typedef struct Filter Filter;
struct Filter {
    /* Makes no bytes only if it needs more input, or has ended. The bytes that it made before a failure are good. */
    bool (*step)(Filter *self, FilterBuffers *buffers, Error *err);
    void (*close)(Filter *self);
    const char *name; /* of the file */
    uint64_t taken;   /* input bytes that earlier steps have used */
    uint64_t made;    /* bytes that they have made */

    Filter *upstream; /* the filter that it reads from; NULL if it reads the file itself */
    uint8_t input[FILTER_INPUT_BYTES];
    size_t head, size; /* the bytes of `input` from `head` up to `size` are not used yet */
    bool needs_input, has_all_input;
    Error failure;
};

/* Moves the unused input to the start, and returns how many bytes can be added after it. */
size_t filter_make_room(Filter *filter);

/* Takes one step, on at most `most_input` bytes. Returns how many bytes it made. */
size_t filter_run(Filter *filter, uint64_t most_input, uint8_t *out, size_t room);

/* Counts `size` bytes of input as used, though they may be more than it holds. */
void filter_pass_over(Filter *filter, uint64_t size);

/* Makes UTF-8 of text in `encoding`, which is a name that iconv knows. */
MUST_CHECK bool transcoder_open(const char *encoding, Filter **opened, Error *err);
