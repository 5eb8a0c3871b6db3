/* In the file, a batch is a BatchHeader and its three buffers. A piece of late values is a PieceHeader and their bytes.
 */
#include "engine/waiting/backlog.h"

#include "io/descriptor.h"
#include "io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUDGET_PER_LATE_BYTE = 8, RELEASED_AT_ONCE = 4 << 20, HELD_BUFFERS = 3 };

typedef struct {
    size_t rows, group_count;
    size_t sizes[HELD_BUFFERS];
} BatchHeader;

typedef struct {
    uint64_t earlier; /* as `filed` was before this piece */
    size_t size;
} PieceHeader;

static bool fail_in_file(Error *err)
{
    if (errno == ENOMEM)
        return fail_no_memory(err);
    return fail(err, ERROR_SYSTEM,
                "%s: cannot hold the rows that wait for a later record: %s; set TMPDIR to a folder with more room",
                temporary_folder(), strerror(errno));
}

static bool append_to_file(Backlog *backlog, const void *bytes, size_t size, Error *err)
{
    if ((backlog->fd < 0 && (backlog->fd = temporary_open()) < 0) ||
        !descriptor_write(backlog->fd, bytes, size, (off_t)backlog->size))
        return fail_in_file(err);
    backlog->size += size;
    return true;
}

/* Moves `*offset` past the bytes. */
static bool read_from_file(int fd, uint64_t *offset, void *bytes, size_t size, Error *err)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* if the file ends too soon */
        ssize_t got = pread(fd, (uint8_t *)bytes + done, size - done, (off_t)(*offset + done));
        if (got <= 0 && errno != EINTR)
            return fail_in_file(err);
        done += got > 0 ? (size_t)got : 0;
    }
    *offset += size;
    return true;
}

static Buffer *buffer_of(HeldBatch *held, size_t index)
{
    return (Buffer *[HELD_BUFFERS]){&held->records, &held->text, &held->positions}[index];
}

static bool write_batch(Backlog *backlog, HeldBatch *held, Error *err)
{
    BatchHeader header = {held->rows, .group_count = held->group_count};
    for (size_t i = 0; i < HELD_BUFFERS; i++)
        header.sizes[i] = buffer_of(held, i)->size;
    bool ok = append_to_file(backlog, &header, sizeof header, err);
    for (size_t i = 0; ok && i < HELD_BUFFERS; i++)
        ok = append_to_file(backlog, buffer_of(held, i)->data, header.sizes[i], err);
    return ok;
}

static bool read_batch(int fd, uint64_t offset, HeldBatch *held, Error *err)
{
    BatchHeader header = {0};
    bool ok = read_from_file(fd, &offset, &header, sizeof header, err);
    for (size_t i = 0; ok && i < HELD_BUFFERS; i++)
        ok = buffer_reset(buffer_of(held, i), header.sizes[i], err) &&
             read_from_file(fd, &offset, buffer_of(held, i)->data, header.sizes[i], err);
    held->rows = header.rows;
    held->group_count = header.group_count;
    return ok;
}

static void swap_batches(HeldBatch *a, HeldBatch *b)
{
    HeldBatch first = *a;
    *a = *b;
    *b = first;
}

static void discard(HeldBatch *held)
{
    if (held)
        held_batch_free(held);
    free(held);
}

bool backlog_add(Backlog *backlog, HeldBatch *held, uint64_t missing, Error *err)
{
    WaitingBatch batch = {.start = backlog->size, .missing = missing};
    if (backlog->held_bytes >= backlog->budget)
        return write_batch(backlog, held, err) && queue_append(&backlog->batches, &batch, sizeof batch, err);
    batch.held = backlog->spare_count ? backlog->spares[--backlog->spare_count] : calloc(1, sizeof *held);
    if (!batch.held || !queue_append(&backlog->batches, &batch, sizeof batch, err)) {
        discard(batch.held);
        return fail_no_memory(err);
    }
    backlog->held_bytes += held_batch_bytes(held);
    swap_batches(batch.held, held);
    return true;
}

bool backlog_limit_late_values(Backlog *backlog, Error *err)
{
    if (backlog->late_bytes <= backlog->budget / BUDGET_PER_LATE_BYTE)
        return true;
    for (size_t i = backlog_count(backlog); backlog->late_bytes && i--;) {
        WaitingBatch *batch = backlog_at(backlog, backlog->front + (uint32_t)i);
        PieceHeader header = {batch->filed, queue_size(&batch->late)};
        uint64_t offset = backlog->size;
        if (!header.size)
            continue;
        if (!append_to_file(backlog, &header, sizeof header, err) ||
            !append_to_file(backlog, batch->late.data, header.size, err))
            return false;
        batch->filed = 1 + offset;
        backlog->late_bytes -= header.size;
        queue_free(&batch->late);
        batch->late = (Queue){0};
    }
    return true;
}

void backlog_take(Backlog *backlog, HeldBatch *held, WaitingBatch *news)
{
    WaitingBatch *batch = backlog_at(backlog, backlog->front);
    *news = *batch;
    *batch = (WaitingBatch){.start = news->start, .missing = news->missing, .is_taken = true};
    backlog->late_bytes -= queue_size(&news->late);
    if (news->held) {
        backlog->held_bytes -= held_batch_bytes(news->held);
        swap_batches(news->held, held);
        if (backlog->spare_count < SPARE_BATCHES)
            backlog->spares[backlog->spare_count++] = news->held;
        else
            discard(news->held);
        news->held = NULL;
        news->is_taken = true;
    }
    if (news->missing)
        return;
    queue_keep_last(&backlog->batches, queue_size(&backlog->batches) - sizeof *batch);
    backlog->front++;
}

bool backlog_read(int fd, WaitingBatch *news, HeldBatch *held, Error *err)
{
    for (PieceHeader header = {.earlier = news->filed}; header.earlier;) {
        uint64_t offset = header.earlier - 1;
        if (!read_from_file(fd, &offset, &header, sizeof header, err) || !queue_extend(&news->late, header.size, err) ||
            !read_from_file(fd, &offset, queue_last(&news->late, header.size), header.size, err))
            return false;
    }
    return news->is_taken || read_batch(fd, news->start, held, err);
}

void backlog_release(Backlog *backlog)
{
    uint64_t end = backlog_count(backlog) ? backlog_at(backlog, backlog->front)->start : backlog->size;
    end -= end % RELEASED_AT_ONCE;
    if (end > backlog->released) /* a file system that cannot do this just keeps the blocks */
        fallocate(backlog->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)backlog->released,
                  (off_t)(end - backlog->released));
    backlog->released = end;
}

void backlog_close(Backlog *backlog)
{
    for (size_t i = 0; i < backlog_count(backlog); i++) {
        WaitingBatch *batch = backlog_at(backlog, backlog->front + (uint32_t)i);
        discard(batch->held);
        queue_free(&batch->late);
    }
    while (backlog->spare_count)
        discard(backlog->spares[--backlog->spare_count]);
    queue_free(&backlog->batches);
    if (backlog->fd >= 0)
        close(backlog->fd);
}
