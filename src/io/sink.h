/* io/sink.h: where the output goes. A regular file appears whole or not at all. A name that ends in .gz or
 * .zst has it compressed. */
#pragma once

#include "base/arena.h"
#include "io/path.h"

#include <stdint.h>

typedef struct {
    const char *name; /* for messages */
    int fd;
    const char *target; /* what `temporary` becomes; NULL if bytes go straight to their place */
    char *temporary;
    bool is_nameless; /* the file is yet to be given the name `temporary` */
    Compression compression;
    struct Compressor *compressor; /* from the first write on */
    uint64_t bytes;                /* before they are compressed */

    /* The caller may set these once it is open. */
    unsigned threads;  /* that compress */
    bool is_only_copy; /* it replaces its own input, so it must reach the disk first */
} Sink;

/* NULL and "-" are standard output. Open, finish and commit sinks on the main thread. */
MUST_CHECK bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err);
MUST_CHECK bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err);

/* For a header that is known only at the end: whether the first bytes written can be written again, and doing so. */
bool sink_can_rewrite(const Sink *sink);
MUST_CHECK bool sink_rewrite(Sink *sink, const void *bytes, size_t size, Error *err);

/* The first does all that can fail but putting the file in its place. The second does whatever is left. */
MUST_CHECK bool sink_finish(Sink *sink, Error *err);
MUST_CHECK bool sink_commit(Sink *sink, Error *err);

/* Closes a sink that was opened, and removes its file unless that was committed. */
void sink_close(Sink *sink);

/* Removes the files of all open sinks, for a process that must end now. Safe in a signal handler on the main thread. */
void sink_abandon_all(void);

/* False if a sink would write straight to `path`, as to a device or pipe, and not put a whole new file in its place. */
bool sink_can_replace(Arena *arena, const char *path);
