#include "io/source.h"

#include "base/clock.h"
#include "io/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORT_WAIT_MS = 10, PIPE_BYTES = 1 << 20 };

/* What a read gives in place of a count of bytes. */
enum { READ_ENDED = 0, READ_LATE = -1, READ_FAILED = -2 };

const char *source_name(const Source *source, size_t file)
{
    return path_is_standard(source->paths[file]) ? "<stdin>" : source->paths[file];
}

static bool fail_reading(const Source *source, size_t file, ErrorKind kind, int cause, Error *err)
{
    return fail(err, kind, "%s: cannot read: %s", source_name(source, file), strerror(cause));
}

bool source_fail_reading(const Source *source, size_t file, int cause, Error *err)
{
    return fail_reading(source, file, ERROR_SYSTEM, cause, err);
}

static bool look_up(const char *path, struct stat *status)
{
    return path_stat(path, STDIN_FILENO, status) && (path_is_standard(path) || access(path, R_OK) == 0);
}

bool source_open(Source *source, const char *const *paths, size_t count, Error *err)
{
    *source =
        (Source){.paths = paths, .count = count, .fd = -1, .ended = true, .last_end = UINT64_MAX, .cancel_fd = -1};
    for (size_t file = 0; file < count; file++) {
        struct stat status;
        if (!look_up(paths[file], &status))
            return fail_reading(source, file, ERROR_USAGE, errno, err);
        if (S_ISDIR(status.st_mode))
            return fail_reading(source, file, ERROR_USAGE, EISDIR, err);
    }
    source->cancel_fd = eventfd(0, EFD_CLOEXEC);
    return source->cancel_fd >= 0 || source_fail_reading(source, 0, errno, err);
}

static void close_file(Source *source)
{
    while (source->filter) {
        Filter *filter = source->filter;
        source->filter = filter->upstream;
        filter->close(filter);
    }
    if (source->fd >= 0)
        close(source->fd);
}

static bool open_file(Source *source, size_t file, Error *err)
{
    close_file(source);
    const char *path = source->paths[file];
    source->fd = path_is_standard(path) ? dup(STDIN_FILENO) : (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC));
    if (source->fd < 0)
        return source_fail_reading(source, file, errno, err);
    fcntl(source->fd, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
    struct stat status;
    source->size_at_open = fstat(source->fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    return true;
}

bool source_open_early(Source *source, Error *err)
{
    return source->is_opened_early = open_file(source, 0, err);
}

static bool add_filter(Source *source, Filter *filter)
{
    filter->name = source_name(source, source->opened - 1);
    filter->upstream = source->filter;
    source->filter = filter;
    return true;
}

bool source_next_file(Source *source, Error *err)
{
    size_t file = source->opened++;
    if ((file || !source->is_opened_early) && !open_file(source, file, err))
        return false;
    source->ended = false;
    Compression compression = path_compression(source->paths[file]);
    Filter *filter;
    return (!compression || (decompressor_open(compression, &filter, err) && add_filter(source, filter))) &&
           (!source->encoding || (transcoder_open(source->encoding, &filter, err) && add_filter(source, filter)));
}

uint64_t source_offset(const Source *source)
{
    return (uint64_t)lseek(source->fd, 0, SEEK_CUR);
}

bool source_seek(Source *source, size_t file, uint64_t offset, Error *err)
{
    source->opened = file + 1;
    source->bytes = source->stored_bytes = 0;
    source->ended = source->is_opened_early = false;
    return open_file(source, file, err) &&
           (lseek(source->fd, (off_t)offset, SEEK_SET) >= 0 || source_fail_reading(source, file, errno, err));
}

void source_end_at(Source *source, size_t file, uint64_t offset)
{
    source->count = file + 1;
    source->last_end = offset;
}

/* The bytes that may still be taken from the current file. */
static uint64_t bytes_allowed(const Source *source)
{
    return source->last_end == UINT64_MAX || source->opened < source->count ? INT64_MAX
                                                                            : source->last_end - source_offset(source);
}

bool source_check_size(const Source *source, Error *err)
{
    struct stat status;
    return fstat(source->fd, &status) != 0 || status.st_size >= source->size_at_open ||
           fail_shrunk(source_name(source, source->opened - 1), err);
}

/* Waits for `wait_ms` milliseconds, or if that is negative, for as long as it takes. */
static ssize_t read_stored(Source *source, uint8_t *out, size_t room, int wait_ms, Error *err)
{
    ssize_t got;
    do {
        struct pollfd watched[] = {{source->fd, POLLIN, 0}, {source->cancel_fd, POLLIN, 0}};
        int ready = poll(watched, 2, wait_ms);
        if (ready == 0)
            return READ_LATE;
        if (watched[1].revents)
            errno = ECANCELED;
        got = ready < 0 || watched[1].revents ? -1 : read(source->fd, out, MIN(room, bytes_allowed(source)));
    } while (got < 0 && (errno == EINTR || errno == EAGAIN));
    if (got < 0)
        source_fail_reading(source, source->opened - 1, errno, err);
    if (got < 0 || (got == 0 && !source_check_size(source, err)))
        return READ_FAILED;
    source->stored_bytes += (size_t)got;
    return got;
}

/* As `read_stored`, but through `filter` and its upstream filters. A filter that has failed fails on every call. */
static ssize_t read_filtered(Source *source, Filter *filter, uint8_t *out, size_t room, int wait_ms, Error *err)
{
    if (!filter)
        return read_stored(source, out, room, wait_ms, err);
    while (!filter->failure.kind) {
        if (filter->needs_input && filter->has_all_input)
            return READ_ENDED;
        if (filter->needs_input) {
            filter->size -= filter->head;
            memmove(filter->input, filter->input + filter->head, filter->size);
            filter->head = 0;
            ssize_t got = read_filtered(source, filter->upstream, filter->input + filter->size,
                                        FILTER_INPUT_BYTES - filter->size, wait_ms, err);
            if (got < 0)
                return got;
            filter->size += (size_t)got;
            filter->has_all_input = got == READ_ENDED;
        }
        const uint8_t *in = filter->input + filter->head;
        FilterBuffers buffers = {in, filter->input + filter->size, out, out + room, filter->has_all_input};
        filter->step(filter, &buffers, &filter->failure);
        filter->head += (size_t)(buffers.in - in);
        filter->taken += (size_t)(buffers.in - in);
        filter->needs_input = buffers.out == out;
        if (!filter->needs_input)
            return buffers.out - out;
    }
    *err = filter->failure;
    return READ_FAILED;
}

bool source_read(Source *source, Buffer *into, size_t enough, size_t wanted, Error *err)
{
    size_t had = into->size;
    if (had < wanted && !buffer_reserve(into, wanted - had + FILTER_OVERRUN, err))
        return false;
    double deadline = clock_seconds() + SHORT_WAIT_MS * 1e-3;
    while (into->size < wanted && !source->ended) {
        int wait_ms = into->size < enough ? -1 : clock_seconds() < deadline ? SHORT_WAIT_MS : 0;
        bool has_good_bytes = into->size >= enough && into->size > had;
        Error for_later;
        ssize_t got = read_filtered(source, source->filter, into->data + into->size, wanted - into->size, wait_ms,
                                    has_good_bytes ? &for_later : err);
        source->is_slow = got == READ_LATE;
        if (got < 0)
            return source->is_slow || has_good_bytes;
        into->size += (size_t)got;
        source->bytes += (size_t)got;
        source->ended = got == READ_ENDED;
    }
    return true;
}

bool source_has_more(const Source *source)
{
    if (!source->ended)
        return !source->is_slow && poll(&(struct pollfd){source->fd, POLLIN, 0}, 1, SHORT_WAIT_MS) > 0;
    struct stat next;
    return source_finished(source) || (look_up(source->paths[source->opened], &next) && S_ISREG(next.st_mode));
}

bool source_has_more_by(const Source *source, double deadline)
{
    int wait_ms = (int)((deadline - clock_seconds()) * 1e3);
    return wait_ms > 0 && poll(&(struct pollfd){source->fd, POLLIN, 0}, 1, wait_ms) != 0;
}

uint64_t source_total(const Source *source)
{
    if (source->expected_bytes)
        return source->expected_bytes;
    uint64_t total = 0;
    for (size_t file = 0; file < source->count; file++) {
        struct stat status;
        if (!look_up(source->paths[file], &status) || !S_ISREG(status.st_mode))
            return 0;
        total += (uint64_t)status.st_size;
    }
    return total;
}

uint64_t source_progress(const Source *source)
{
    const Filter *first = source->filter;
    while (first && first->upstream)
        first = first->upstream;
    return source->stored_bytes - (first ? first->size - first->head : 0);
}

int64_t source_remaining(const Source *source)
{
    struct stat status;
    off_t at = lseek(source->fd, 0, SEEK_CUR);
    return source->filter || at < 0 || fstat(source->fd, &status) != 0 || !S_ISREG(status.st_mode)
               ? -1
               : MIN(status.st_size - at, (int64_t)bytes_allowed(source));
}

ssize_t source_peek(const Source *source, size_t distance, void *out, size_t size)
{
    return TEMP_FAILURE_RETRY(pread(source->fd, out, size, lseek(source->fd, 0, SEEK_CUR) + (off_t)distance));
}

void source_put_back(Source *source, size_t size)
{
    if (size)
        lseek(source->fd, -(off_t)size, SEEK_CUR);
    source->bytes -= size;
    source->stored_bytes -= size;
}

bool fail_shrunk(const char *name, Error *err)
{
    return fail(err, ERROR_SYSTEM, "%s: the file shrank while it was read", name);
}

int source_take_range(Source *source, size_t size, uint64_t *offset)
{
    int fd = source_remaining(source) < (int64_t)size ? -1 : dup(source->fd);
    if (fd >= 0) {
        *offset = (uint64_t)lseek(source->fd, (off_t)size, SEEK_CUR) - size;
        source->bytes += size;
        source->stored_bytes += size;
    }
    return fd;
}

bool source_fail_range(const Source *source, size_t size, Error *err)
{
    int cause = errno;
    size_t file = source->opened - 1;
    return source_remaining(source) < (int64_t)size ? fail_shrunk(source_name(source, file), err)
                                                    : source_fail_reading(source, file, cause, err);
}

bool source_read_range(const Source *source, size_t file, int fd, uint64_t offset, size_t size, void *out, Error *err)
{
    size_t done = 0;
    ssize_t got = 1;
    while (done < size && (got > 0 || (got < 0 && errno == EINTR))) {
        got = pread(fd, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        done += got > 0 ? (size_t)got : 0;
    }
    if (got == 0)
        return fail_shrunk(source_name(source, file), err);
    return got > 0 || source_fail_reading(source, file, errno, err);
}

void source_cancel(Source *source)
{
    eventfd_write(source->cancel_fd, 1);
}

void source_close(Source *source)
{
    close_file(source);
    if (source->cancel_fd >= 0)
        close(source->cancel_fd);
}
