#include "io/sink.h"

#include "io/compressor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN_SINKS = 2, PIPE_BYTES = 1 << 20 };

/* Global because a signal handler needs it. A name is listed before its file is made. */
static _Atomic(const char *) unfinished[MAX_OPEN_SINKS];

static void replace_unfinished(const char *old, const char *new)
{
    for (size_t i = 0; i < MAX_OPEN_SINKS; i++)
        if (atomic_compare_exchange_strong(&unfinished[i], &(const char *){old}, new))
            return;
}

void sink_abandon_all(void)
{
    for (size_t i = 0; i < MAX_OPEN_SINKS; i++) {
        const char *path = unfinished[i];
        if (path)
            unlink(path);
    }
}

static bool fail_writing(const Sink *sink, Error *err)
{
    return fail(err, errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_SYSTEM, "%s: cannot write: %s", sink->name,
                strerror(errno));
}

bool sink_can_replace(Arena *arena, const char *path)
{
    struct stat status;
    return !path_is_standard(path) &&
           (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && path_follow_links(arena, &path)));
}

typedef struct {
    char text[sizeof "/proc/self/fd/2147483647"];
} DescriptorPath;

static DescriptorPath path_of(int fd)
{
    DescriptorPath path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

/* Even SIGKILL leaves nothing of a file with no name. But not every file system has them, and naming one needs /proc.
 */
static bool open_nameless(Arena *arena, Sink *sink, mode_t mode)
{
    sink->fd = open(path_folder(arena, sink->target), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    sink->is_nameless = sink->fd >= 0 && access(path_of(sink->fd).text, F_OK) == 0;
    if (sink->fd >= 0 && !sink->is_nameless)
        close(sink->fd);
    return sink->is_nameless;
}

/* Only root may give a file away, and some file systems have no modes: neither is a reason to stop. */
static void copy_permissions(int fd, const struct stat *existing)
{
    bool has_same_owners = fchown(fd, existing->st_uid, existing->st_gid) == 0;
    if (!has_same_owners)
        (void)!fchown(fd, (uid_t)-1, existing->st_gid);
    fchmod(fd, existing->st_mode & (has_same_owners ? ALLPERMS : ACCESSPERMS));
}

static bool open_temporary(Arena *arena, Sink *sink, const struct stat *existing)
{
    uint64_t unique;
    if ((existing && access(sink->target, W_OK) != 0) || getrandom(&unique, sizeof unique, 0) < 0)
        return false;
    sink->temporary =
        arena_printf(arena, "%.*s.seam-%016" PRIx64, path_folder_length(sink->target), sink->target, unique);
    replace_unfinished(NULL, sink->temporary);
    mode_t mode = existing ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    if (!open_nameless(arena, sink, mode))
        sink->fd = open(sink->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    if (sink->fd >= 0 && existing)
        copy_permissions(sink->fd, existing);
    return sink->fd >= 0;
}

static bool open_descriptor(Sink *sink, int fd)
{
    sink->fd = dup(fd);
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
    return sink->fd >= 0;
}

static bool open_path(Arena *arena, Sink *sink, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return false;
    bool is_open_already = !path_follow_links(arena, &path), is_regular = exists && S_ISREG(status.st_mode);
    if (!is_open_already && (is_regular || !exists)) {
        sink->target = path;
        return open_temporary(arena, sink, exists ? &status : NULL);
    }
    int own = is_open_already ? path_own_descriptor(arena, path) : -1;
    if (own >= 0)
        return open_descriptor(sink, own);
    sink->fd = (int)TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | (is_regular ? O_APPEND : 0)));
    return sink->fd >= 0;
}

bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err)
{
    bool is_standard = path_is_standard(path);
    *sink = (Sink){.name = is_standard ? "<stdout>" : path, .fd = -1, .compression = path_compression(path)};
    return (is_standard ? open_descriptor(sink, STDOUT_FILENO) : open_path(arena, sink, path)) ||
           fail_writing(sink, err);
}

/* Writes at `offset`, or if that is negative, after the last write. */
static bool write_at(const Sink *sink, const uint8_t *bytes, size_t size, off_t offset, Error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = offset < 0 ? write(sink->fd, bytes + done, size - done)
                                     : pwrite(sink->fd, bytes + done, size - done, offset + (off_t)done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){sink->fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return fail_writing(sink, err);
    }
    return true;
}

static bool store(void *sink, const void *bytes, size_t size, Error *err)
{
    return write_at(sink, bytes, size, -1, err);
}

static bool start_compressing(Sink *sink, Error *err)
{
    return sink->compressor ||
           compressor_open(sink->compression, sink->threads, (ByteOutput){store, sink}, &sink->compressor, err);
}

bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err)
{
    sink->bytes += size;
    if (!sink->compression)
        return store(sink, bytes, size, err);
    return start_compressing(sink, err) && compressor_write(sink->compressor, bytes, size, err);
}

bool sink_can_rewrite(const Sink *sink)
{
    return !sink->compression && lseek(sink->fd, 0, SEEK_CUR) >= 0 && !(fcntl(sink->fd, F_GETFL) & O_APPEND);
}

bool sink_rewrite(Sink *sink, const void *bytes, size_t size, Error *err)
{
    off_t start = lseek(sink->fd, 0, SEEK_CUR) - (off_t)sink->bytes;
    return write_at(sink, bytes, size, MAX(start, 0), err); /* /dev/null stays at 0 */
}

bool sink_finish(Sink *sink, Error *err)
{
    if (sink->compression && !(start_compressing(sink, err) && compressor_finish(sink->compressor, err)))
        return false;
    if ((sink->is_only_copy && TEMP_FAILURE_RETRY(fsync(sink->fd)) != 0 && errno != EINVAL) ||
        (sink->is_nameless &&
         linkat(AT_FDCWD, path_of(sink->fd).text, AT_FDCWD, sink->temporary, AT_SYMLINK_FOLLOW) != 0))
        return fail_writing(sink, err);
    int closed = close(sink->fd);
    sink->fd = -1;
    return closed == 0 || fail_writing(sink, err);
}

bool sink_commit(Sink *sink, Error *err)
{
    if (sink->fd >= 0 && !sink_finish(sink, err))
        return false;
    if (sink->temporary && rename(sink->temporary, sink->target) != 0)
        return fail_writing(sink, err);
    replace_unfinished(sink->temporary, NULL);
    sink->temporary = NULL;
    return true;
}

void sink_close(Sink *sink)
{
    if (sink->compressor)
        compressor_close(sink->compressor);
    if (sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary) {
        unlink(sink->temporary);
        replace_unfinished(sink->temporary, NULL);
    }
}
