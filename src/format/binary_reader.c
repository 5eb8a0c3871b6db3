#include "format/binary_reader.h"

#include "format/cell_value.h"
#include "record/column.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

/* Smaller batches are not worth the system calls that reading them in parallel takes. */
enum { MIN_LENT_BYTES = 64 << 10 };

static Slot slot(Reader *self, size_t field, FieldUse use)
{
    (void)use;
    const Leaf *leaf = &self->fields.leaves[field];
    return (Slot){leaf->type, leaf->offset, leaf->size, NO_FLAG, leaf->big_endian, NO_FLAG};
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    (void)text;
    Slot target = slot(self, field, USE_NUMBER);
    size_t length = strlen(value);
    if (target.type == TYPE_CHAR) {
        strncpy((char *)record + target.offset, value, target.size);
        return cell_fits_char(value, length, target.size, err);
    }
    uint8_t bytes[sizeof(U64)];
    if (!cell_parse_given(&self->fields.leaves[field], value, bytes, err))
        return false;
    column_copy(&(Column){bytes, 0, target.size, target.big_endian}, NULL, 1, record + target.offset, target.size);
    return true;
}

static bool start_file(BinaryReader *reader, Error *err)
{
    Source *source = &reader->base.source;
    if (!source_next_file(source, err))
        return false;
    reader->file_rows = 0;
    Buffer *bytes = &reader->partial;
    if (reader->headers) {
        reader->headers[source->opened - 1].first_row = reader->rows_cut;
        bytes = &reader->headers[source->opened - 1].bytes;
    }
    uint64_t size = reader->base.fields.header_bytes, done = 0;
    while (done < size && !source->ended) {
        size_t had = bytes->size, wanted = had + MIN(size - done, reader->base.limits.batch_bytes);
        if (!source_read(source, bytes, wanted, wanted, err))
            return false;
        done += bytes->size - had;
        reader->partial.size = 0;
    }
    return done == 0 || done == size ||
           fail(err, ERROR_DATA, "%s: the file ends at byte %" PRIu64 ", inside its header of %" PRIu64 " bytes",
                source_name(source, source->opened - 1), done, size);
}

static bool fail_cut_short(const BinaryReader *reader, Error *err)
{
    error_set(err, ERROR_DATA,
              "the file ends inside a record: records are %zu bytes, and %zu %s left over; check the layout, or stop "
              "short with --limit",
              reader->base.stride, reader->partial.size, reader->partial.size == 1 ? "byte is" : "bytes are");
    reader_locate(&reader->base, (Place){reader->base.source.opened - 1, reader->file_rows}, err);
    return false;
}

/* Reads up to `size` bytes of whole records, and keeps back the start of the next one. */
static bool read_records(BinaryReader *reader, Batch *batch, size_t size, Error *err)
{
    Buffer *records = &batch->records;
    size_t stride = reader->base.stride;
    if (!buffer_append(records, reader->partial.data, reader->partial.size, err) ||
        !source_read(&reader->base.source, records, batch->lead + stride, batch->lead + size, err))
        return false;
    size_t left_over = (records->size - batch->lead) % stride;
    records->size -= left_over;
    reader->partial.size = 0;
    return buffer_append(&reader->partial, records->data + records->size, left_over, err);
}

static bool cut(Reader *self, Batch *batch, Error *err)
{
    BinaryReader *reader = (BinaryReader *)self;
    Source *source = &self->source;
    if (source->ended && reader->partial.size)
        return fail_cut_short(reader, err);
    if (source->ended && !start_file(reader, err))
        return false;
    size_t rows = MAX(self->limits.batch_bytes / self->stride, 1);
    rows = self->limits.batch_rows ? MIN(rows, self->limits.batch_rows) : rows;
    size_t size = MIN(rows, self->limits.limit - reader->rows_cut) * self->stride;
    batch->start = (Place){source->opened - 1, reader->file_rows};
    if (!buffer_reset(&batch->records, batch->lead, err))
        return false;
    bool may_lend = size >= MIN_LENT_BYTES && !reader->partial.size;
    if (may_lend && (batch->unread.fd = source_lend(source, size, &batch->unread.offset)) >= 0)
        batch->unread.size = size;
    else if (read_records(reader, batch, size, err))
        size = batch->records.size - batch->lead;
    else
        return false;
    reader->file_rows += size / self->stride;
    reader->rows_cut += size / self->stride;
    batch->last = reader->rows_cut == self->limits.limit || (source_finished(source) && !reader->partial.size);
    return true;
}

static bool fetch(const Reader *self, Batch *batch, Error *err)
{
    size_t size = batch->unread.size;
    batch->unread.size = 0;
    if (!size)
        return true;
    bool is_read = buffer_reserve(&batch->records, size, err) &&
                   source_read_lent(&self->source, batch->start.file, batch->unread.fd, batch->unread.offset, size,
                                    batch->records.data + batch->lead, err);
    close(batch->unread.fd);
    batch->records.size += is_read ? size : 0;
    return is_read;
}

static bool decode(const Reader *self, Batch *batch, Error *err)
{
    (void)err;
    batch->rows = (batch->records.size - batch->lead) / self->stride;
    return true;
}

static void close_reader(Reader *self)
{
    BinaryReader *reader = (BinaryReader *)self;
    for (size_t file = 0; reader->headers && file < self->source.count; file++)
        buffer_free(&reader->headers[file].bytes);
    buffer_free(&reader->partial);
    source_close(&self->source);
}

bool binary_reader_open(Arena *arena, Source source, ReadLimits limits, const Layout *layout, Reader **opened,
                        Error *err)
{
    BinaryReader *reader = ARENA_NEW(arena, BinaryReader, 1);
    reader->base = (Reader){.source = source,
                            .limits = limits,
                            .fields = *layout,
                            .stride = layout->stride,
                            .slot = slot,
                            .set_field = set_field,
                            .cut = cut,
                            .fetch = fetch,
                            .decode = decode,
                            .close = close_reader};
    *opened = &reader->base;
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (leaf->type == TYPE_STRING)
            return fail(err, ERROR_USAGE, "field %s is a string, which binary input cannot hold; use char with a count",
                        quoted(leaf->name).text);
    return true;
}

void binary_reader_keep_headers(Arena *arena, BinaryReader *reader)
{
    reader->headers = ARENA_NEW(arena, FileHeader, reader->base.source.count);
}

bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err)
{
    Source *source = &reader->base.source;
    bytes->size = 0;
    while (!bytes->size && !source_finished(source))
        if ((source->ended && !source_next_file(source, err)) ||
            !source_read(source, bytes, 1, reader->base.limits.batch_bytes, err))
            return false;
    return true;
}
