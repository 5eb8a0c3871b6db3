#include "formats/jsonl/chunks.h"

#include "formats/text/bytes/count_bytes.h"

#include <math.h>
#include <sys/param.h>

bool json_fail_long_line(Error *err)
{
    return fail(err, ERROR_DATA, "the line is longer than %d MiB; JSON Lines has one object on each line",
                MAX_RECORD_BYTES >> 20);
}

static size_t pending_size(const JsonReader *reader)
{
    return reader->pending.size - reader->head;
}

/* The size of the whole lines at the start of the pending text that suit one batch; 0 if there are none. The first
 * `searched` bytes are known to have no line end. */
static size_t whole_lines(const JsonReader *reader, size_t searched)
{
    ReadLimits limits = reader->base.limits;
    const uint8_t *text = reader->pending.data + reader->head;
    const uint8_t *last = pending_size(reader) ? memchr(text + searched, '\n', pending_size(reader) - searched) : NULL;
    if (!last)
        return 0;
    const uint8_t *end = MAX(last + 1, text + MIN(pending_size(reader), 2 * limits.batch_bytes));
    if (!limits.batch_rows)
        last = memrchr(last, '\n', (size_t)(end - last));
    for (const uint8_t *next; limits.batch_rows-- > 1 && (next = memchr(last + 1, '\n', (size_t)(end - last - 1)));)
        last = next;
    return (size_t)(last + 1 - text);
}

/* Reads at least one more byte, unless the file ends. Then its last line gets any line end that it lacks. */
static bool read_more(JsonReader *reader, Error *err)
{
    Buffer *pending = &reader->pending;
    size_t size = pending_size(reader);
    if (reader->head)
        memmove(pending->data, pending->data + reader->head, size);
    pending->size = size;
    reader->head = 0;
    size_t wanted = MIN(MAX(2 * size, size + reader->base.limits.batch_bytes), (size_t)MAX_RECORD_BYTES + 1);
    return source_read(&reader->base.source, pending, size + 1, wanted, err) &&
           (!reader->base.source.ended || !pending->size || pending->data[pending->size - 1] == '\n' ||
            buffer_append(pending, "\n", 1, err));
}

/* A line that is too long is left for `json_stitch` to report, which knows its number. */
static bool cut_pending(JsonReader *reader, double deadline, Batch *batch, Error *err)
{
    Source *source = &reader->base.source;
    size_t size, searched = 0;
    while (!(size = whole_lines(reader, searched)) && !source->ended) {
        searched = pending_size(reader);
        reader->has_long_line = searched > MAX_RECORD_BYTES;
        if (reader->has_long_line || (deadline && source->is_slow && !source_has_more_by(source, deadline)))
            break;
        if (!read_more(reader, err))
            return false;
    }
    batch->last = reader->has_long_line || (source_finished(source) && size == pending_size(reader));
    reader->head += size;
    return buffer_reset(&batch->text, 0, err) &&
           (!size || buffer_append(&batch->text, reader->pending.data + reader->head - size, size, err));
}

/* In a large regular file: the size of a chunk that a worker can read for itself, from the pending text on. Else 0. */
static size_t measure_range(JsonReader *reader)
{
    enum { PEEK_BYTES = 4096, MOST_PEEKS = 16 };
    Source *source = &reader->base.source;
    size_t least = reader->base.limits.batch_bytes, most = least + (size_t)PEEK_BYTES * MOST_PEEKS;
    if (reader->base.limits.batch_rows || source->ended || source_look_ahead(source, most) < (int64_t)most)
        return 0;
    for (size_t ahead = least; ahead < most; ahead += PEEK_BYTES) {
        uint8_t bytes[PEEK_BYTES];
        const uint8_t *end =
            source_peek(source, ahead, bytes, PEEK_BYTES) == PEEK_BYTES ? memchr(bytes, '\n', PEEK_BYTES) : NULL;
        if (end)
            return pending_size(reader) < least ? pending_size(reader) + ahead + (size_t)(end + 1 - bytes) : 0;
    }
    return 0;
}

static bool start_chunk(JsonReader *reader, Batch *batch, Error *err)
{
    Source *source = &reader->base.source;
    if (source->ended && !pending_size(reader) && !source_finished(source)) {
        if (!source_next_file(source, err))
            return false;
        reader->starts_file = true;
    }
    batch->start = (SourcePosition){source->opened - 1, reader->starts_file}; /* line 0 is left for `json_stitch` */
    batch->raw = (RawChunk){0};
    batch->last = reader->starts_file = false;
    return true;
}

static bool replay(JsonReader *reader, Batch *batch, Error *err)
{
    Batch *early = &reader->early[reader->replayed++];
    batch->start = early->start;
    batch->last = early->last;
    batch->raw = (RawChunk){0};
    bool is_copied =
        buffer_reset(&batch->text, 0, err) && buffer_append(&batch->text, early->text.data, early->text.size, err);
    batch_free(early);
    return is_copied;
}

bool json_next_chunk(Reader *self, Batch *batch, Error *err)
{
    JsonReader *reader = (JsonReader *)self;
    Source *source = &self->source;
    if (reader->replayed < reader->early_count)
        return replay(reader, batch, err);
    if (reader->early_error.kind) {
        *err = reader->early_error;
        return false;
    }
    if (!start_chunk(reader, batch, err))
        return false;
    size_t size = measure_range(reader);
    if (!size)
        return cut_pending(reader, 0, batch, err);
    if (pending_size(reader) &&
        !source_put_back(source, reader->pending.data + reader->head, pending_size(reader), err))
        return false;
    reader->head = reader->pending.size = 0;
    if ((batch->unread.fd = source_take_range(source, size, &batch->unread.offset)) < 0)
        return source_fail_range(source, size, err);
    batch->unread.size = size;
    return true;
}

bool json_fetch(const Reader *self, Batch *batch, Error *err)
{
    Buffer *text = &batch->text;
    size_t size = batch->unread.size;
    batch->unread.size = 0;
    if (size) {
        bool is_read =
            buffer_reset(text, size, err) && source_read_range(&self->source, batch->start.file, batch->unread.fd,
                                                               batch->unread.offset, size, text->data, err);
        source_close_range(&self->source, batch->unread.fd, batch->unread.offset, size);
        if (!is_read)
            return false;
        if (text->data[size - 1] != '\n')
            return fail(err, ERROR_SYSTEM, "%s: the file changed while it was read",
                        source_name(&self->source, batch->start.file));
    }
    batch->raw.lines = count_bytes(text->data, text->size, '\n');
    return true;
}

bool json_stitch(Reader *self, Batch *batch, Error *err)
{
    JsonReader *reader = (JsonReader *)self;
    batch->start.position = batch->start.position ? batch->start.position : reader->line;
    reader->line = batch->start.position + batch->raw.lines;
    if (!batch->last || !reader->has_long_line)
        return true;
    json_fail_long_line(err);
    reader_locate(self, batch->start, err);
    return false;
}

bool json_read_lines(JsonReader *reader, double deadline, Batch *batch, Error *err)
{
    return start_chunk(reader, batch, err) && cut_pending(reader, deadline, batch, err) &&
           json_fetch(&reader->base, batch, err) && json_stitch(&reader->base, batch, err);
}

double json_row_bytes(const Reader *self)
{
    const JsonReader *reader = (const JsonReader *)self;
    double bytes = 0, lines = 0;
    for (const Batch *early = reader->early + reader->replayed; early < reader->early + reader->early_count; early++) {
        bytes += (double)early->text.size;
        lines += (double)early->raw.lines;
    }
    return lines ? bytes / lines : INFINITY;
}
