#include "io/sink.h"

#include "io/compression/compressor.h"
#include "io/descriptor.h"
#include "io/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN_SINKS = 3, PIPE_BYTES = 1 << 20, BLOCK_BYTES = 32 << 10 };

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
    sink->fd = open(path_folder(arena, sink->target), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    sink->is_nameless = sink->fd >= 0 && access(path_of(sink->fd).text, F_OK) == 0;
    if (sink->fd >= 0 && !sink->is_nameless)
        close(sink->fd);
    return sink->is_nameless;
}

/* Why a rename onto the existing file `target` would fail, though the file can be written; or NULL. */
static const char *why_not_replaceable(Arena *arena, const char *target)
{
    struct statx file, folder;
    if (statx(AT_FDCWD, target, 0, STATX_UID, &file) != 0 ||
        statx(AT_FDCWD, path_folder(arena, target), 0, STATX_UID | STATX_MODE, &folder) != 0)
        return NULL;
    uid_t user = geteuid();
    if (file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return "it is a mount point";
    if ((file.stx_attributes | folder.stx_attributes) & STATX_ATTR_APPEND)
        return "it or its folder is append-only";
    if (folder.stx_mode & S_ISVTX && user != 0 && user != file.stx_uid && user != folder.stx_uid)
        return "it is another user's, in a sticky folder";
    return NULL;
}

static bool fail_replacing(const Sink *sink, const char *cause, Error *err)
{
    return fail(err, ERROR_SYSTEM, "%s: cannot write: %s, so a new file cannot replace it; write the output elsewhere",
                sink->name, cause);
}

static bool fail_creating(Arena *arena, const Sink *sink, bool replaces, Error *err)
{
    if (errno != EACCES && errno != EPERM && errno != EROFS)
        return fail_writing(sink, err);
    const char *cause = arena_printf(arena, "%s in its folder", strerror(errno));
    return replaces ? fail_replacing(sink, cause, err)
                    : fail(err, ERROR_SYSTEM, "%s: cannot write: %s", sink->name, cause);
}

/* `existing` is the status of the file to replace, or NULL if there is none. */
static bool open_temporary(Arena *arena, Sink *sink, const struct stat *existing, Error *err)
{
    uint64_t unique;
    if ((existing && access(sink->target, W_OK) != 0) || getrandom(&unique, sizeof unique, 0) < 0)
        return fail_writing(sink, err);
    const char *obstacle = existing ? why_not_replaceable(arena, sink->target) : NULL;
    if (obstacle)
        return fail_replacing(sink, obstacle, err);
    sink->temporary =
        arena_printf(arena, "%.*s.seam-%016" PRIx64, path_folder_length(sink->target), sink->target, unique);
    replace_unfinished(NULL, sink->temporary);
    mode_t mode = existing ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    if (!open_nameless(arena, sink, mode))
        sink->fd = open(sink->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (sink->fd < 0)
        return fail_creating(arena, sink, existing, err);
    return !existing || permissions_copy(arena, sink->target, existing, sink->fd) ||
           fail_replacing(sink, arena_printf(arena, "its ACL cannot be copied (%s)", strerror(errno)), err);
}

static bool open_descriptor(Sink *sink, int fd, Error *err)
{
    sink->fd = dup(fd);
    if (sink->fd < 0)
        return fail_writing(sink, err);
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* a hint: it fails on all but pipes, harmlessly */
    return true;
}

static bool open_path(Arena *arena, Sink *sink, const char *path, Error *err)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return fail_writing(sink, err);
    bool is_open_already = !path_follow_links(arena, &path), is_regular = exists && S_ISREG(status.st_mode);
    if (!is_open_already && (is_regular || !exists)) {
        sink->target = path;
        return open_temporary(arena, sink, exists ? &status : NULL, err);
    }
    int own = is_open_already ? path_own_descriptor(arena, path) : -1;
    if (own >= 0)
        return open_descriptor(sink, own, err);
    sink->fd = (int)TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | (is_regular ? O_APPEND : 0)));
    return sink->fd >= 0 || fail_writing(sink, err);
}

bool sink_open(Arena *arena, const char *path, Sink *sink, Error *err)
{
    bool is_standard = path_is_standard(path);
    *sink = (Sink){.name = is_standard ? "<stdout>" : path, .fd = -1, .compression = path_compression(path)};
    return is_standard ? open_descriptor(sink, STDOUT_FILENO, err) : open_path(arena, sink, path, err);
}

static bool write_now(const Sink *sink, const void *bytes, size_t size, Error *err)
{
    return descriptor_write(sink->fd, bytes, size, -1) || fail_writing(sink, err);
}

static bool write_held(Sink *sink, Error *err)
{
    size_t size = sink->held.size;
    sink->held.size = 0;
    return write_now(sink, sink->held.data, size, err);
}

/* Nobody sees the sink's own file before its end, so that is written in whole blocks. The page cache then takes larger
 * pages, and short writes cost much less. With longer blocks, one of two workers can be left with all the writes. */
static bool store(void *context, const void *bytes, size_t size, Error *err)
{
    Sink *sink = context;
    if (!sink->target || !size)
        return write_now(sink, bytes, size, err);
    size_t head = sink->held.size ? MIN(size, BLOCK_BYTES - sink->held.size) : 0, tail = (size - head) % BLOCK_BYTES;
    const uint8_t *rest = (const uint8_t *)bytes + head;
    return buffer_append(&sink->held, bytes, head, err) && (sink->held.size < BLOCK_BYTES || write_held(sink, err)) &&
           write_now(sink, rest, size - head - tail, err) &&
           buffer_append(&sink->held, (const uint8_t *)bytes + size - tail, tail, err);
}

static bool start_compressing(Sink *sink, Error *err)
{
    return sink->compressor ||
           compressor_open(sink->compression, sink->threads, (ByteOutput){store, sink}, &sink->compressor, err);
}

static bool check_copies(const Sink *sink, Error *err)
{
    errno = sink->copy_failure;
    return !errno || fail_writing(sink, err);
}

/* Space is reserved only in a file of the sink's own. Others could see the zeros in one that they have open. */
bool sink_write_later(Sink *sink, const void *bytes, size_t size, SinkCopy *copy, Error *err)
{
    uint64_t offset = sink->bytes;
    sink->bytes += size;
    if (sink->compression)
        return start_compressing(sink, err) && compressor_write(sink->compressor, bytes, size, err);
    if (!check_copies(sink, err))
        return false;
    if (sink->target)
        reservation_extend(&sink->reservation, sink->fd, offset, size, sink->threads);
    if (!copy || !size || !mapping_find(sink->reservation.mapping, offset, size))
        return store(sink, bytes, size, err);
    if (!write_held(sink, err))
        return false;
    if (lseek(sink->fd, (off_t)size, SEEK_CUR) < 0)
        return fail_writing(sink, err);
    *copy = (SinkCopy){mapping_share(sink->reservation.mapping), offset, bytes, size};
    return true;
}

bool sink_write(Sink *sink, const void *bytes, size_t size, Error *err)
{
    return sink_write_later(sink, bytes, size, NULL, err);
}

/* A mapping does not say why it has failed. Writing the bytes does, or else succeeds. */
void sink_copy(Sink *sink, SinkCopy *copy)
{
    if (!copy->mapping)
        return;
    memcpy(mapping_find(copy->mapping, copy->offset, copy->size), copy->bytes, copy->size);
    if (mapping_has_failed(copy->mapping) && !descriptor_write(sink->fd, copy->bytes, copy->size, (off_t)copy->offset))
        sink->copy_failure = errno;
    mapping_release(&copy->mapping);
}

bool sink_can_rewrite(const Sink *sink)
{
    return !sink->compression && lseek(sink->fd, 0, SEEK_CUR) >= 0 && !(fcntl(sink->fd, F_GETFL) & O_APPEND);
}

bool sink_rewrite(Sink *sink, uint64_t offset, const void *bytes, size_t size, Error *err)
{
    if (!write_held(sink, err))
        return false;
    off_t start = MAX(lseek(sink->fd, 0, SEEK_CUR) - (off_t)sink->bytes, 0); /* /dev/null stays at 0 */
    return descriptor_write(sink->fd, bytes, size, start + (off_t)offset) || fail_writing(sink, err);
}

bool sink_finish(Sink *sink, Error *err)
{
    if (sink->compression && !(start_compressing(sink, err) && compressor_finish(sink->compressor, err)))
        return false;
    if (!check_copies(sink, err) || !write_held(sink, err))
        return false;
    if (!reservation_trim(&sink->reservation, sink->fd, sink->bytes) ||
        (sink->is_only_copy && TEMP_FAILURE_RETRY(fsync(sink->fd)) != 0 && errno != EINVAL) ||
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
    buffer_free(&sink->held);
    mapping_release(&sink->reservation.mapping);
    if (sink->fd >= 0)
        close(sink->fd);
    if (sink->temporary) {
        unlink(sink->temporary);
        replace_unfinished(sink->temporary, NULL);
    }
}
