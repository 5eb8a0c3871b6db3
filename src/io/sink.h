/* io/sink.h: where the output goes. A regular file appears whole or not at all. A name that ends in .gz or
 * .zst has it compressed. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "io/path.h"
#include "io/reservation.h"

#include <stdint.h>

typedef struct {
    const char *name; /* for messages */
    int fd;
    const char *target; /* the name that the file gets when it is committed; NULL if it is written directly */
    char *temporary;    /* its name until then */
    bool is_nameless;   /* the file is yet to be given the name `temporary` */
    Compression compression;
    struct Compressor *compressor; /* from the first write on */
    uint64_t bytes;                /* written so far, counted before compression */
    Buffer held;                   /* the last bytes for `target`, which do not yet fill a block */
    Reservation reservation;
    _Atomic int copy_failure; /* the errno of a `sink_copy` that failed; else 0 */

    /* The caller may set the members below after `sink_open`. */
    unsigned threads;  /* how many compress or copy the output */
    bool is_only_copy; /* the run replaces its own input, so the file must reach the disk first */
} Sink;

/* NULL and "-" are standard output. Open, finish and commit sinks on the main thread. */
MUST_CHECK bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err);
MUST_CHECK bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err);

/* Bytes that have their place in the file, and are still to be copied there. Starts zeroed. */
typedef struct {
    Mapping *mapping; /* NULL if there is nothing to copy */
    uint64_t offset;
    const void *bytes;
    size_t size;
} SinkCopy;

/* As `sink_write`, but it may leave the work to `sink_copy`, which must follow while the bytes are still there. */
MUST_CHECK bool sink_write_later(Sink *sink, const void *bytes, size_t size, SinkCopy *copy, Error *err);

/* Many threads may copy at once, also during a write. The next write, or `sink_finish`, reports a failure. */
void sink_copy(Sink *sink, SinkCopy *copy);

/* Whether earlier bytes can be written again, for a header that is known only at the end. */
bool sink_can_rewrite(const Sink *sink);

/* Writes `bytes` over those at `offset` in the output. */
MUST_CHECK bool sink_rewrite(Sink *sink, uint64_t offset, const void *bytes, size_t size, Error *err);

/* Ends and closes the file: all that can fail, except giving it its name. */
MUST_CHECK bool sink_finish(Sink *sink, Error *err);

/* Finishes the file unless that is done, and gives it its name. */
MUST_CHECK bool sink_commit(Sink *sink, Error *err);

/* Closes a sink that was opened, and removes its file unless that was committed. */
void sink_close(Sink *sink);

/* Removes the files of all open sinks, for a process that must end now. Safe in a signal handler on the main thread. */
void sink_abandon_all(void);

/* False if a sink would write straight to `path`, as to a device or pipe, rather than replace it by a whole new file.
 */
bool sink_can_replace(Arena *arena, const char *path);
