/* io/source.h: the input files, opened one after another and read as their bytes arrive. Those named .gz or
 * .zst are decompressed: by the thread that reads, or if they are large, in the background. */
#pragma once

#include "base/buffer.h"
#include "io/mapping.h"

#include <sys/types.h>

typedef struct {
    const char *const *paths; /* "-" is standard input */
    size_t count;
    const char *encoding; /* of text that must be made UTF-8, or NULL; set it before the first file is moved to */
    size_t opened;        /* files opened so far; the last of them is the current file */
    int fd;
    int64_t size_at_open;    /* 0 unless it is a regular file */
    struct Filter *filter;   /* the last filter that the current file's bytes pass through, or NULL */
    bool is_opened_early;    /* `fd` is the first file, which is not counted yet */
    bool ended;              /* the current file has no more bytes; also before the first is opened */
    bool is_slow;            /* the last read gave up waiting */
    uint64_t bytes;          /* taken from all files, as they come out of the filters */
    uint64_t stored_bytes;   /* taken from all files, as they are stored */
    uint64_t last_end;       /* where the last file is taken to end; UINT64_MAX unless `source_end_at` says */
    uint64_t expected_bytes; /* 0 unless only a part of the files will be read */
    int cancel_fd;
    unsigned threads;              /* how many may work on the input; set it at any time */
    struct Background *background; /* runs the current file's decompressor; or NULL */
    Mapping *mapping;              /* of the part of the current file that is being taken; or NULL */
    uint64_t unmapped_end;         /* the current file is not worth mapping before this offset */
} Source;

/* Refuses files that cannot be read before any work is done. */
MUST_CHECK bool source_open(Source *source, const char *const *paths, size_t count, Error *err);

/* Opens the first file now, not when it is first read. One program may be feeding several named pipes, and waits until
 * all of them are open. */
MUST_CHECK bool source_open_early(Source *source, Error *err);

/* Moves to the next file; there must be one. */
MUST_CHECK bool source_next_file(Source *source, Error *err);

/* Appends to `into` until its size is `wanted` or the file ends. Once the size is `enough`, a slow pipe is waited for
 * only a moment, so that its rows come out as they arrive; and a failure is left for the next call. With an `encoding`,
 * the size may pass `wanted` by a few bytes. */
MUST_CHECK bool source_read(Source *source, Buffer *into, size_t enough, size_t wanted, Error *err);

/* False if the next read may have to wait for a pipe. */
bool source_has_more(const Source *source);

/* Whether a source that `is_slow` gets more bytes before `deadline`, by `clock_seconds`. It waits to find out. */
bool source_has_more_by(const Source *source, double deadline);

/* The bytes to read, as they are stored; 0 if that is unknown. */
uint64_t source_total(const Source *source);

/* How many of the bytes of `source_total` have been used. */
uint64_t source_progress(const Source *source);

/* The bytes that the current file has left; negative unless it can be read by position, which a compressed file or one
 * with an `encoding` cannot. */
int64_t source_remaining(const Source *source);

/* As `source_remaining`, but also for a file that is decompressed in the background. For such a
 * file it waits until `distance` bytes are ready, and gives INT64_MAX if there are more. */
int64_t source_look_ahead(Source *source, size_t distance);

/* The functions from here to `source_close_range` are for a file that can be read by position. If only
 * `source_look_ahead` says that it can, they are for the bytes that this has waited for, and offsets cannot be sought.
 */

/* Reads from `distance` bytes ahead without moving, as pread does. */
ssize_t source_peek(const Source *source, size_t distance, void *out, size_t size);

/* Moves back over the last `size` bytes read, of which `bytes` is a copy. */
MUST_CHECK bool source_put_back(Source *source, const void *bytes, size_t size, Error *err);

/* The offset of the current file's next byte. */
uint64_t source_offset(const Source *source);

/* Makes `file` the current one, and goes to `offset` in it. */
MUST_CHECK bool source_seek(Source *source, size_t file, uint64_t offset, Error *err);

/* Leaves out all input that follows `offset` in `file`. */
void source_end_at(Source *source, size_t file, uint64_t offset);

/* Fails if what looks like the current file's end is not: the file is shorter than it was, or is a damaged archive. */
MUST_CHECK bool source_check_size(const Source *source, Error *err);

/* Sets the error for a file that shrank while it was read, and returns false. */
bool fail_shrunk(const char *name, Error *err);

/* If the next `size` bytes can be read by position, moves past them and returns a descriptor, for `source_close_range`,
 * with their `offset`. Otherwise -1. */
int source_take_range(Source *source, size_t size, uint64_t *offset);

/* Sets the error that says why `source_take_range` has just given -1 for `size` bytes, and returns false. */
bool source_fail_range(const Source *source, size_t size, Error *err);

/* Reads a range that `source_take_range` gave, or a part of it. Any thread may call it. */
MUST_CHECK bool source_read_range(const Source *source, size_t file, int fd, uint64_t offset, size_t size, void *out,
                                  Error *err);

/* Call it for each range that was taken, before the source can move on or be closed. Any thread may call it. */
void source_close_range(const Source *source, int fd, uint64_t offset, size_t size);

/* If the next `size` bytes are worth using where they lie, moves past them and returns their address. The `lead` bytes
 * before them and BUFFER_SLACK after them may be read too, until the caller releases `*mapping`. Otherwise NULL. */
const uint8_t *source_map_range(Source *source, size_t lead, size_t size, Mapping **mapping);

/* Fails if what was read through a mapping of `file` may not have been the file's bytes. Any thread may call it. */
MUST_CHECK bool source_check_mapping(const Source *source, size_t file, const Mapping *mapping, Error *err);

/* Sets the error for a failure of the system to read `file`, and returns false. `cause` is an errno. */
bool source_fail_reading(const Source *source, size_t file, int cause, Error *err);

/* Makes a `source_read` that waits on another thread fail, and every later call too. */
void source_cancel(Source *source);

const char *source_name(const Source *source, size_t file);
void source_close(Source *source);

static inline bool source_finished(const Source *source)
{
    return source->ended && source->opened == source->count;
}
