#include "format/sink.h"

#include "format/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN_SINKS = 2, MAX_SYMLINKS = 40, PIPE_BYTES = 1 << 20 };

/* Global because a signal handler needs it. */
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

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Where `path` leads, which need not exist yet. NULL if it leads through /proc to a file that is open already, as
 * /dev/stdout does: replacing that file would cut off whoever has it open. */
static const char *follow_links(Arena *arena, const char *path)
{
    char link[PATH_MAX], folder[PATH_MAX];
    ssize_t length;
    for (int hops = 0; hops < MAX_SYMLINKS && (length = readlink(path, link, sizeof link)) > 0; hops++) {
        if (realpath(arena_printf(arena, "%.*s.", folder_length(path), path), folder) && !strncmp(folder, "/proc/", 6))
            return NULL;
        path = arena_printf(arena, "%.*s%.*s", link[0] == '/' ? 0 : folder_length(path), path, (int)length, link);
    }
    return path;
}

bool sink_can_replace(Arena *arena, const char *path)
{
    struct stat status;
    return !path_is_standard(path) &&
           (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && follow_links(arena, path)));
}

static bool open_temporary(Arena *arena, Sink *sink, const struct stat *existing)
{
    if (existing && access(sink->target, W_OK) != 0)
        return false;
    char *path = arena_printf(arena, "%.*s.seam-XXXXXX", folder_length(sink->target), sink->target);
    sink->fd = mkostemp(path, O_CLOEXEC);
    if (sink->fd < 0)
        return false;
    sink->temporary = path;
    replace_unfinished(NULL, path);
    mode_t mask = umask(0);
    umask(mask);
    /* Only root may give a file away, and some file systems have no modes: neither is a reason to stop. */
    if (existing)
        (void)!fchown(sink->fd, existing->st_uid, existing->st_gid);
    fchmod(sink->fd, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return true;
}

bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err)
{
    if (path_is_standard(path)) {
        *sink = (Sink){.name = "<stdout>", .fd = dup(STDOUT_FILENO)};
        fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
        return sink->fd >= 0 || fail_writing(sink, err);
    }
    *sink = (Sink){.name = path, .fd = -1};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? S_ISREG(status.st_mode) : errno == ENOENT)
        sink->target = follow_links(arena, path);
    if (sink->target)
        return open_temporary(arena, sink, exists ? &status : NULL) || fail_writing(sink, err);
    sink->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return sink->fd >= 0 || fail_writing(sink, err);
}

bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(sink->fd, (const uint8_t *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){sink->fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return fail_writing(sink, err);
    }
    sink->bytes += size;
    return true;
}

bool sink_can_rewrite(const Sink *sink)
{
    return lseek(sink->fd, 0, SEEK_CUR) >= 0 && !(fcntl(sink->fd, F_GETFL) & O_APPEND);
}

bool sink_rewrite(Sink *sink, const void *bytes, size_t size, Error *err)
{
    off_t start = lseek(sink->fd, 0, SEEK_CUR) - (off_t)sink->bytes;
    errno = ENOSPC; /* if the write is short */
    return pwrite(sink->fd, bytes, size, start < 0 ? 0 : start) == (ssize_t)size || fail_writing(sink, err);
}

bool sink_commit(Sink *sink, Error *err)
{
    int closed = close(sink->fd);
    sink->fd = -1;
    if (closed != 0 || (sink->temporary && rename(sink->temporary, sink->target) != 0))
        return fail_writing(sink, err);
    replace_unfinished(sink->temporary, NULL);
    sink->temporary = NULL;
    return true;
}

void sink_close(Sink *sink)
{
    if (sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary) {
        unlink(sink->temporary);
        replace_unfinished(sink->temporary, NULL);
    }
}
