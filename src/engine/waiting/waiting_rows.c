#include "engine/waiting/waiting_rows.h"

#include <stdlib.h>

enum { READY_BATCHES = 2 }; /* how far the earlier round may run ahead of a later one that has work */

/* Ends a round because a later one has stopped. That round has the error to report. */
static bool fail_cancelled(Error *err)
{
    return fail(err, ERROR_CLOSED_PIPE, "no more rows are wanted");
}

static bool front_is_complete(const Backlog *backlog)
{
    return backlog_count(backlog) && !backlog_at(backlog, backlog->front)->missing;
}

/* Whether the reader is to look at the first batch. A file's batches are read whole, so that where they are cut, which
 * float sums can show, does not depend on timing. */
static bool front_has_news(const WaitingRows *rows)
{
    if (!backlog_count(&rows->backlog))
        return false;
    const WaitingBatch *front = backlog_at(&rows->backlog, rows->backlog.front);
    return !front->missing ||
           ((rows->is_live || rows->has_ended) && (!front->is_taken || front->filed || queue_size(&front->late)));
}

/* Waits for news of the first batch, and puts it in `front`. Sets `batch->last` if there will be none. */
static bool await_news(WaitingRows *rows, Batch *batch, Error *err)
{
    WaitingBatch news = {0};
    pthread_mutex_lock(&rows->lock);
    backlog_release(&rows->backlog);
    while (!rows->is_cancelled && !rows->has_ended && !front_has_news(rows))
        pthread_cond_wait(&rows->changed, &rows->lock);
    bool ok = !rows->is_cancelled || fail_cancelled(err);
    batch->last = !front_has_news(rows);
    batch->start.file = rows->last_file;
    rows->reader.source.opened = rows->last_file + 1;
    if (ok && !batch->last)
        backlog_take(&rows->backlog, &rows->front, &news);
    if (ok && batch->last && rows->error.kind) {
        *err = rows->error;
        ok = false;
    }
    int fd = rows->backlog.fd;
    pthread_cond_broadcast(&rows->changed);
    pthread_mutex_unlock(&rows->lock);
    ok = ok && (batch->last || (backlog_read(fd, &news, &rows->front, err) &&
                                late_values_receive(&rows->receiver, &news, &rows->front, &rows->known, err)));
    queue_free(&news.late);
    return ok;
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    WaitingRows *rows = (WaitingRows *)self;
    while (rows->given == rows->known && !batch->last)
        if (!await_news(rows, batch, err))
            return false;
    if (batch->last)
        return true;
    if (!held_batch_give(&rows->front, self->stride, rows->given, rows->known, batch, err))
        return false;
    if ((rows->given += batch->rows) == rows->front.rows)
        rows->given = rows->known = 0;
    return true;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    reader_locate(((const WaitingRows *)self)->upstream, position, err);
}

static bool has_more(Reader *self)
{
    WaitingRows *rows = (WaitingRows *)self;
    pthread_mutex_lock(&rows->lock);
    bool is_ready = !rows->is_live || front_is_complete(&rows->backlog);
    pthread_mutex_unlock(&rows->lock);
    return is_ready;
}

static void cancel(Reader *self)
{
    WaitingRows *rows = (WaitingRows *)self;
    pthread_mutex_lock(&rows->lock);
    bool has_ended = rows->has_ended;
    rows->is_cancelled = true;
    pthread_cond_broadcast(&rows->changed);
    pthread_mutex_unlock(&rows->lock);
    if (!has_ended)
        reader_cancel(rows->upstream);
}

/* Lists the Spans of the earlier round's records, and those that it adds. */
static bool list_spans(Reader *reader, const Handover *handover, const Reader *upstream, Error *err)
{
    Buffer spans = {0};
    bool ok = buffer_append(&spans, upstream->spans, upstream->span_count * sizeof(SpanSlot), err);
    for (const AddedField *field = handover->fields; field < handover->fields + handover->field_count; field++)
        for (uint32_t i = 0; ok && field->type == TYPE_STRING && i < field->count; i++)
            ok = buffer_append(&spans, &(SpanSlot){field->offset + i * (uint32_t)sizeof(Span), false}, sizeof(SpanSlot),
                               err);
    reader->spans = (SpanSlot *)spans.data;
    reader->span_count = spans.size / sizeof(SpanSlot);
    return ok;
}

bool waiting_rows_open(WaitingRows *rows, const Handover *handover, Reader *upstream, size_t budget, bool is_live,
                       Error *err)
{
    *rows = (WaitingRows){.reader = {.limits = {.limit = UINT64_MAX, .batch_rows = upstream->limits.batch_rows},
                                     .stride = handover->stride,
                                     .next_chunk = next_chunk,
                                     .locate = locate,
                                     .has_more = has_more,
                                     .cancel = cancel},
                          .upstream = upstream,
                          .is_live = is_live,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .backlog = {.budget = budget, .fd = -1},
                          .sender.handover = handover,
                          .receiver.handover = handover};
    return list_spans(&rows->reader, handover, upstream, err);
}

bool waiting_rows_add(WaitingRows *rows, HeldBatch *held, size_t file, Error *err)
{
    pthread_mutex_lock(&rows->lock);
    while (!rows->is_cancelled && backlog_count(&rows->backlog) >= READY_BATCHES && front_is_complete(&rows->backlog))
        pthread_cond_wait(&rows->changed, &rows->lock);
    bool ok = rows->is_cancelled ? fail_cancelled(err)
                                 : !held->rows || late_values_send(&rows->sender, held, &rows->backlog, err);
    held->rows = 0;
    rows->last_file = file;
    if (front_has_news(rows))
        pthread_cond_broadcast(&rows->changed);
    pthread_mutex_unlock(&rows->lock);
    return ok;
}

void waiting_rows_end(WaitingRows *rows, const Error *error)
{
    pthread_mutex_lock(&rows->lock);
    if (error)
        rows->error = *error;
    else if (!rows->is_cancelled)
        late_values_finish(&rows->sender, &rows->backlog, &rows->error);
    rows->has_ended = true;
    pthread_cond_broadcast(&rows->changed);
    pthread_mutex_unlock(&rows->lock);
}

void waiting_rows_close(WaitingRows *rows)
{
    backlog_close(&rows->backlog);
    late_values_close(&rows->sender);
    late_values_close(&rows->receiver);
    held_batch_free(&rows->front);
    free(rows->reader.spans);
}
