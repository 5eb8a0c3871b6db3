/* format/sink.h: where the output goes. A regular file appears whole or not at all. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    const char *name; /* for messages */
    int fd;
    const char *target; /* what `temporary` becomes; NULL if bytes go straight to their place */
    char *temporary;
    uint64_t bytes;
} Sink;

/* NULL and "-" are standard output. */
MUST_CHECK bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err);
MUST_CHECK bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err);

/* For a header that is known only at the end: whether the first bytes written can be written again, and doing so. */
bool sink_can_rewrite(const Sink *sink);
MUST_CHECK bool sink_rewrite(Sink *sink, const void *bytes, size_t size, Error *err);

/* Puts the file in its place. */
MUST_CHECK bool sink_commit(Sink *sink, Error *err);

/* Closes a sink that was opened, and removes its file unless that was committed. */
void sink_close(Sink *sink);

/* Removes the files of all open sinks, for a process that must end now. Safe in a signal handler. */
void sink_abandon_all(void);

/* False if a sink would write straight to `path`, as to a device or pipe, and not put a whole new file in its place. */
bool sink_can_replace(Arena *arena, const char *path);
