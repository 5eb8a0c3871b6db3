#include "formats/arrow/messages.h"

#include "base/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_METADATA_BYTES = 64 << 20,
    TRUSTED_BYTES = 16 << 20, /* that are allocated on the word of a length, before any has come */
    SKIP_BYTES = 256 << 10,   /* that are read at a time, to be dropped */
    LEAST_GAP = 4096,         /* unused bytes of a body that are worth leaving out */
    LEAST_RANGE = 64 << 10,   /* of a body that is worth reading later, by position */
};

bool stream_read(Source *source, uint64_t size, Buffer *into, Error *err)
{
    for (uint64_t end = into->size + size; into->size < end && !source->ended;) {
        size_t wanted = MIN(end, into->size + MAX(into->size, TRUSTED_BYTES));
        if (!source_read(source, into, wanted, wanted, err))
            return false;
    }
    return true;
}

static bool read_exactly(Source *source, uint64_t size, Buffer *into, Error *err)
{
    uint64_t end = into->size + size;
    return stream_read(source, size, into, err) &&
           (into->size == end || fail(err, ERROR_DATA, "the file ends within it, so it may have been cut short"));
}

static bool fail_corrupt(Error *err)
{
    return fail(err, ERROR_DATA, "its metadata is corrupt");
}

/* `prefix` bytes of the metadata buffer come before the metadata. */
static bool parse(MessageSource *from, size_t prefix, Message *message, Error *err)
{
    from->reader = (FlatReader){{from->metadata.data + prefix, from->metadata.size - prefix}, false};
    FlatObject root = flat_root(&from->reader);
    int64_t kind = flat_integer(root, MESSAGE_KIND, 1, 0),
            body_length = flat_integer(root, MESSAGE_BODY_LENGTH, sizeof(I64), 0);
    *message = (Message){.kind = (MessageKind)kind,
                         .version = flat_integer(root, MESSAGE_VERSION, sizeof(I16), 0),
                         .header = flat_table(root, MESSAGE_HEADER),
                         .body_length = (uint64_t)body_length};
    return (!from->reader.is_corrupt && kind >= MESSAGE_SCHEMA && kind <= MESSAGE_RECORDS && body_length >= 0) ||
           fail_corrupt(err);
}

bool message_read(MessageSource *from, STRING start, Message *message, Error *err)
{
    *message = (Message){0};
    I32 length = 0;
    Buffer *metadata = &from->metadata;
    metadata->size = 0;
    if (!start.length)
        return true;
    if (start.length < sizeof length)
        return read_exactly(from->source, sizeof length, metadata, err);
    memcpy(&length, start.bytes, sizeof length);
    if (length == ARROW_MARKER) { /* before Arrow 0.15, the length came first */
        if (!read_exactly(from->source, sizeof length, metadata, err))
            return false;
        memcpy(&length, metadata->data, sizeof length);
    }
    metadata->size = 0;
    message->has_end_marker = !length;
    if (length < 0 || length > MAX_METADATA_BYTES)
        return fail_corrupt(err);
    return !length || (read_exactly(from->source, (uint64_t)length, metadata, err) && parse(from, 0, message, err));
}

bool message_read_block(MessageSource *from, Block block, Message *message, Error *err)
{
    uint64_t start = (uint64_t)block.offset, size = (uint64_t)block.metadata_length;
    if (start > from->size || size > from->size - start || size < ARROW_PREFIX_BYTES || size > MAX_METADATA_BYTES)
        return fail(err, ERROR_DATA, "the footer puts it outside the file");
    if (!buffer_reset(&from->metadata, size, err) ||
        !source_read_range(from->source, from->file, from->fd, start, size, from->metadata.data, err))
        return false;
    bool has_marker = !memcmp(from->metadata.data, &(I32){ARROW_MARKER}, sizeof(I32));
    if (!parse(from, has_marker ? ARROW_PREFIX_BYTES : sizeof(I32), message, err))
        return false;
    message->body_position = start + size;
    return message->body_length <= from->size - message->body_position ||
           fail(err, ERROR_DATA, "it claims %" PRIu64 " bytes, more than the file has left", message->body_length);
}

static bool skip(MessageSource *from, uint64_t size, Error *err)
{
    Buffer dropped = {0};
    bool ok = true;
    for (; ok && size; size -= dropped.size) {
        dropped.size = 0;
        ok = read_exactly(from->source, MIN(size, SKIP_BYTES), &dropped, err);
    }
    buffer_free(&dropped);
    return ok;
}

static int by_offset(const void *left, const void *right)
{
    const BodyRange *a = *(BodyRange *const *)left, *b = *(BodyRange *const *)right;
    return ORDER_OF(a->offset, b->offset);
}

/* Lists the ranges of the columns that are used, each once, by their offsets. */
static BodyRange **used_ranges(RecordBatch *batch, const bool *is_used, size_t *count)
{
    BodyRange **used = ARENA_NEW(&batch->arena, BodyRange *, batch->range_count);
    size_t next_node = 0;
    for (size_t column = 0; column < batch->schema->column_count; column++) {
        for (size_t level = 0; is_used[column] && level < batch->schema->columns[column].depth; level++) {
            size_t node = batch->columns[column].nodes[level];
            for (size_t i = 0; node >= next_node && i < batch->nodes[node].range_count; i++)
                used[(*count)++] = &batch->nodes[node].ranges[i];
            next_node = MAX(next_node, node + 1);
        }
    }
    qsort((void *)used, *count, sizeof(BodyRange *), by_offset);
    return used;
}

/* Reads the body without its long unused stretches, and moves the used ranges to match. */
static bool read_used(MessageSource *from, const bool *is_used, RecordBatch *batch, Error *err)
{
    size_t count = 0;
    BodyRange **used = used_ranges(batch, is_used, &count);
    uint64_t needed = 0, skipped = 0, kept = 0; /* `needed` is the end in the body of the ranges so far */
    for (size_t i = 0; i < count; i++)
        kept += MIN((uint64_t)used[i]->length + ARROW_ALIGN, TRUSTED_BYTES);
    if (!(batch->body = array_memory_new(err)) ||
        !buffer_reserve(&batch->body->values, MIN(kept + LEAST_GAP, TRUSTED_BYTES), err))
        return false;
    Buffer *body = &batch->body->values;
    for (size_t i = 0; i <= count; i++) {
        uint64_t start = i < count ? (uint64_t)used[i]->offset : batch->body_length;
        if (i == count || start >= needed + LEAST_GAP) {
            uint64_t gap = i < count ? (start - needed) / ARROW_ALIGN * ARROW_ALIGN : start - needed;
            if (!read_exactly(from->source, needed - skipped - body->size, body, err) || !skip(from, gap, err))
                return false;
            skipped += gap;
        }
        if (i < count) {
            needed = MAX(needed, start + (uint64_t)used[i]->length);
            used[i]->offset -= (I64)skipped;
        }
    }
    return true;
}

bool message_take_body(MessageSource *from, const Message *message, const bool *is_used, RecordBatch *batch, Error *err)
{
    uint64_t position = message->body_position;
    if (!position && from->fd >= 0 && message->body_length >= LEAST_RANGE) {
        int fd = source_take_range(from->source, message->body_length, &position);
        if (fd >= 0)
            close(fd);
        else if (message->body_length > (uint64_t)source_remaining(from->source))
            return fail(err, ERROR_DATA,
                        "it claims %" PRIu64 " bytes, more than the file has left, so the file may have been cut short",
                        message->body_length);
    }
    if (!batch)
        return position || skip(from, message->body_length, err);
    batch->source = from->source;
    batch->file = from->file;
    batch->fd = from->fd;
    batch->body_position = position;
    batch->base.stored_bytes = message->body_position ? message->body_length : 0;
    return position || read_used(from, is_used, batch, err);
}
