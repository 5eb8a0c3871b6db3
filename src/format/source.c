#include "format/source.h"

#include "base/clock.h"
#include "format/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 10, PIPE_BYTES = 1 << 20 };

const char *source_name(const Source *source, size_t file)
{
    return path_is_standard(source->paths[file]) ? "<stdin>" : source->paths[file];
}

static bool fail_reading(const Source *source, size_t file, ErrorKind kind, int cause, Error *err)
{
    return fail(err, kind, "%s: cannot read: %s", source_name(source, file), strerror(cause));
}

static bool look_up(const char *path, struct stat *status)
{
    return path_is_standard(path) ? fstat(STDIN_FILENO, status) == 0
                                  : stat(path, status) == 0 && access(path, R_OK) == 0;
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
    return source->cancel_fd >= 0 || fail(err, ERROR_SYSTEM, "eventfd: %s", strerror(errno));
}

static bool open_file(Source *source, size_t file, Error *err)
{
    if (source->fd >= 0)
        close(source->fd);
    const char *path = source->paths[file];
    source->fd = path_is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0)
        return fail_reading(source, file, ERROR_SYSTEM, errno, err);
    fcntl(source->fd, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
    return true;
}

bool source_open_early(Source *source, Error *err)
{
    return source->is_opened_early = open_file(source, 0, err);
}

bool source_next_file(Source *source, Error *err)
{
    size_t file = source->opened++;
    if ((file || !source->is_opened_early) && !open_file(source, file, err))
        return false;
    source->ended = false;
    return true;
}

uint64_t source_offset(const Source *source)
{
    return (uint64_t)lseek(source->fd, 0, SEEK_CUR);
}

bool source_seek(Source *source, size_t file, uint64_t offset, Error *err)
{
    source->opened = file + 1;
    source->ended = source->is_opened_early = false;
    return open_file(source, file, err) &&
           (lseek(source->fd, (off_t)offset, SEEK_SET) >= 0 || fail_reading(source, file, ERROR_SYSTEM, errno, err));
}

void source_end_at(Source *source, size_t file, uint64_t offset)
{
    source->count = file + 1;
    source->last_end = offset;
}

/* The bytes that may still be taken from the current file. */
static uint64_t allowance(const Source *source)
{
    return source->last_end == UINT64_MAX || source->opened < source->count ? INT64_MAX
                                                                            : source->last_end - source_offset(source);
}

bool source_read(Source *source, Buffer *into, size_t enough, size_t wanted, Error *err)
{
    if (into->size < wanted && !buffer_reserve(into, wanted - into->size, err))
        return false;
    double deadline = clock_seconds() + PATIENCE_MS * 1e-3;
    while (into->size < wanted && !source->ended) {
        int patience = into->size < enough ? -1 : clock_seconds() < deadline ? PATIENCE_MS : 0;
        struct pollfd watched[] = {{source->fd, POLLIN, 0}, {source->cancel_fd, POLLIN, 0}};
        int ready = poll(watched, 2, patience);
        source->is_slow = ready == 0;
        if (source->is_slow)
            break;
        if (watched[1].revents)
            return fail_reading(source, source->opened - 1, ERROR_SYSTEM, ECANCELED, err);
        ssize_t got =
            ready < 0 ? -1 : read(source->fd, into->data + into->size, MIN(wanted - into->size, allowance(source)));
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_reading(source, source->opened - 1, ERROR_SYSTEM, errno, err);
        if (got >= 0) {
            into->size += (size_t)got;
            source->bytes += (size_t)got;
            source->ended = got == 0;
        }
    }
    return true;
}

bool source_has_more(const Source *source)
{
    if (!source->ended)
        return !source->is_slow && poll(&(struct pollfd){source->fd, POLLIN, 0}, 1, PATIENCE_MS) > 0;
    struct stat next;
    return source_finished(source) || (look_up(source->paths[source->opened], &next) && S_ISREG(next.st_mode));
}

int64_t source_remaining(const Source *source)
{
    struct stat status;
    off_t at = lseek(source->fd, 0, SEEK_CUR);
    return at < 0 || fstat(source->fd, &status) != 0 || !S_ISREG(status.st_mode)
               ? -1
               : MIN(status.st_size - at, (int64_t)allowance(source));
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
}

bool source_fail_shrunk(const Source *source, size_t file, Error *err)
{
    return fail(err, ERROR_SYSTEM, "%s: the file shrank while it was read", source_name(source, file));
}

int source_lend(Source *source, size_t size, uint64_t *offset)
{
    int fd = source_remaining(source) < (int64_t)size ? -1 : dup(source->fd);
    if (fd >= 0) {
        *offset = (uint64_t)lseek(source->fd, (off_t)size, SEEK_CUR) - size;
        source->bytes += size;
    }
    return fd;
}

bool source_read_lent(const Source *source, size_t file, int fd, uint64_t offset, size_t size, void *out, Error *err)
{
    size_t done = 0;
    ssize_t got = 1;
    while (done < size && (got > 0 || (got < 0 && errno == EINTR))) {
        got = pread(fd, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        done += got > 0 ? (size_t)got : 0;
    }
    if (got == 0)
        return source_fail_shrunk(source, file, err);
    return got > 0 || fail_reading(source, file, ERROR_SYSTEM, errno, err);
}

void source_cancel(Source *source)
{
    eventfd_write(source->cancel_fd, 1);
}

void source_close(Source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    if (source->cancel_fd >= 0)
        close(source->cancel_fd);
}
