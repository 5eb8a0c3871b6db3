#include "io/source.h"

#include "base/clock.h"
#include "io/compression/background.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SHORT_WAIT_MS = 10, PIPE_BYTES = 1 << 20 };

enum {
    SMALL_ARCHIVE_BYTES = 128 << 10, /* not worth a thread */
    MEMORY_FD = INT_MAX,             /* the descriptor of a range that is in the background's blocks */
};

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
    if (source->background) {
        source->stored_bytes = source_progress(source);
        background_close(source->background);
        source->background = NULL;
    }
    while (source->filter) {
        Filter *filter = source->filter;
        source->filter = filter->upstream;
        filter->close(filter);
    }
    mapping_release(&source->mapping);
    source->unmapped_end = 0;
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

/* Call it once the blocks have ended. */
static bool check_background(const Background *background, Error *err)
{
    const Error *failure = &background->decompressor->failure;
    if (failure->kind)
        *err = *failure;
    return !failure->kind;
}

bool source_check_size(const Source *source, Error *err)
{
    if (source->background)
        return check_background(source->background, err);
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

static Filter *first_filter(const Source *source)
{
    Filter *first = source->filter;
    while (first && first->upstream)
        first = first->upstream;
    return first;
}

/* From then on, `stored_bytes` counts only the earlier files. */
static void start_background(Source *source)
{
    if (source->background || !source->filter || source->threads < 2)
        return;
    size_t file = source->opened - 1;
    ArchiveFile archive = {source, file, source->fd, (uint64_t)source->size_at_open,
                           path_compression(source->paths[file])};
    Filter *decompressor = first_filter(source);
    uint64_t read_bytes = decompressor->taken + (decompressor->size - decompressor->head);
    if (!archive.compression || decompressor->failure.kind || archive.size < read_bytes + SMALL_ARCHIVE_BYTES)
        return;
    source->background = background_start(decompressor, archive, source->threads);
    source->stored_bytes -= source->background ? read_bytes : 0;
}

static ssize_t read_background(Background *background, uint8_t *out, size_t room, Error *err)
{
    uint64_t ready = block_queue_await(&background->blocks, 1);
    if (!ready)
        return check_background(background, err) ? READ_ENDED : READ_FAILED;
    size_t size = MIN(room, ready);
    uint64_t position = block_queue_take(&background->blocks, size);
    block_queue_copy(&background->blocks, position, size, out);
    block_queue_release(&background->blocks, position, size);
    return (ssize_t)size;
}

/* As `read_stored`, but through `filter` and its upstream filters. A filter that has failed fails on every call. */
static ssize_t read_filtered(Source *source, Filter *filter, uint8_t *out, size_t room, int wait_ms, Error *err)
{
    if (!filter)
        return read_stored(source, out, room, wait_ms, err);
    if (source->background && filter == source->background->decompressor)
        return read_background(source->background, out, room, err);
    while (!filter->failure.kind) {
        if (filter->needs_input && filter->has_all_input)
            return READ_ENDED;
        if (filter->needs_input) {
            size_t input_room = filter_make_room(filter);
            ssize_t got =
                read_filtered(source, filter->upstream, filter->input + filter->size, input_room, wait_ms, err);
            if (got < 0)
                return got;
            filter->size += (size_t)got;
            filter->has_all_input = got == READ_ENDED;
        }
        size_t made = filter_run(filter, UINT64_MAX, out, room);
        if (made)
            return (ssize_t)made;
    }
    *err = filter->failure;
    return READ_FAILED;
}

bool source_read(Source *source, Buffer *into, size_t enough, size_t wanted, Error *err)
{
    size_t had = into->size;
    if (had < wanted && !buffer_reserve(into, wanted - had + FILTER_OVERRUN, err))
        return false;
    start_background(source);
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
    if (source->background)
        return source->stored_bytes + source->background->blocks.progress;
    const Filter *first = first_filter(source);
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

/* NULL unless ranges of the current file come from the background. */
static BlockQueue *lent_blocks(const Source *source)
{
    return source->background && !source->encoding ? &source->background->blocks : NULL;
}

int64_t source_look_ahead(Source *source, size_t distance)
{
    start_background(source);
    BlockQueue *blocks = lent_blocks(source);
    if (!blocks)
        return source_remaining(source);
    uint64_t ready = block_queue_await(blocks, distance + 1);
    return ready > distance ? INT64_MAX : (int64_t)ready;
}

ssize_t source_peek(const Source *source, size_t distance, void *out, size_t size)
{
    BlockQueue *blocks = lent_blocks(source);
    if (blocks) {
        uint64_t ready = block_queue_await(blocks, distance + size);
        size = MIN(size, ready - MIN(ready, distance));
        block_queue_copy(blocks, blocks->taken + distance, size, out);
        return (ssize_t)size;
    }
    return TEMP_FAILURE_RETRY(pread(source->fd, out, size, lseek(source->fd, 0, SEEK_CUR) + (off_t)distance));
}

bool source_put_back(Source *source, const void *bytes, size_t size, Error *err)
{
    if (!size)
        return true;
    source->bytes -= size;
    if (source->background)
        return block_queue_put_back(&source->background->blocks, bytes, size, err);
    lseek(source->fd, -(off_t)size, SEEK_CUR);
    source->stored_bytes -= size;
    return true;
}

bool fail_shrunk(const char *name, Error *err)
{
    return fail(err, ERROR_SYSTEM, "%s: the file shrank while it was read", name);
}

/* Moves past `size` bytes that are not read here, and returns their offset. */
static uint64_t pass_over(Source *source, size_t size)
{
    source->bytes += size;
    source->stored_bytes += size;
    return (uint64_t)lseek(source->fd, (off_t)size, SEEK_CUR) - size;
}

int source_take_range(Source *source, size_t size, uint64_t *offset)
{
    if (source_look_ahead(source, size) < (int64_t)size)
        return -1;
    if (source->background) {
        *offset = block_queue_take(&source->background->blocks, size);
        source->bytes += size;
        return MEMORY_FD;
    }
    int fd = dup(source->fd);
    if (fd >= 0)
        *offset = pass_over(source, size);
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
    if (fd == MEMORY_FD) {
        block_queue_copy(&source->background->blocks, offset, size, out);
        return true;
    }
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

void source_close_range(const Source *source, int fd, uint64_t offset, size_t size)
{
    if (fd == MEMORY_FD)
        block_queue_release(&source->background->blocks, offset, size);
    else
        close(fd);
}

/* Faults on a mapping fetch from the disk in smaller steps than reads do. So only what is in memory is mapped. */
static bool is_cached(int fd, uint64_t offset)
{
    uint8_t byte;
    return preadv2(fd, &(struct iovec){&byte, 1}, 1, (off_t)offset, RWF_NOWAIT) >= 0 || errno != EAGAIN;
}

static void map_from(Source *source, uint64_t start, size_t size)
{
    uint64_t end = MIN(start + MAX(size, mapping_best_size(source->threads)), (uint64_t)source->size_at_open);
    mapping_release(&source->mapping);
    if (mapping_suits(source->fd) && is_cached(source->fd, end - 1))
        source->mapping = mapping_open(source->fd, start, end - start, false);
    source->unmapped_end = source->mapping ? 0 : end;
}

const uint8_t *source_map_range(Source *source, size_t lead, size_t size, Mapping **mapping)
{
    if (source->filter || !source->size_at_open)
        return NULL;
    uint64_t offset = source_offset(source), start = offset - lead;
    size_t whole = lead + size + BUFFER_SLACK;
    if (offset < MAX(lead, source->unmapped_end) || start + whole > (uint64_t)source->size_at_open ||
        bytes_allowed(source) < size)
        return NULL;
    if (!mapping_find(source->mapping, start, whole))
        map_from(source, start, whole);
    const uint8_t *bytes = mapping_find(source->mapping, start, whole);
    if (!bytes)
        return NULL;
    pass_over(source, size);
    *mapping = mapping_share(source->mapping);
    return bytes + lead;
}

bool source_check_mapping(const Source *source, size_t file, const Mapping *mapping, Error *err)
{
    if (mapping_has_shrunk(mapping))
        return fail_shrunk(source_name(source, file), err);
    return !mapping_has_failed(mapping) || source_fail_reading(source, file, EIO, err);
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
