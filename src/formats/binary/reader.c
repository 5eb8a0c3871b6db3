#include "formats/binary/reader.h"

#include "batch/column.h"
#include "formats/binary/guards.h"
#include "formats/binary/header.h"
#include "formats/binary/seek.h"
#include "formats/text/cell_value.h"

#include <inttypes.h>
#include <sys/param.h>

/* Smaller batches are not worth the system calls that reading them in parallel takes. */
enum { MIN_DEFERRED_BYTES = 64 << 10 };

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
    if (!cell_parse_argument(&self->fields.leaves[field], ((BinaryReader *)self)->zone, value, bytes, err))
        return false;
    column_copy(&(Column){bytes, 0, target.size, target.big_endian}, NULL, 1, record + target.offset, target.size);
    return true;
}

static const BinaryFile *current_file(const BinaryReader *reader)
{
    return &reader->files[reader->base.source.opened - 1];
}

bool binary_look_ahead(BinaryReader *reader, size_t size, Error *err)
{
    return source_read(&reader->base.source, &reader->partial, size, size, err);
}

bool binary_take_ahead(BinaryReader *reader, size_t size, Buffer *into, Error *err)
{
    Buffer *ahead = &reader->partial;
    if (!size)
        return true;
    if (into && !buffer_append(into, ahead->data, size, err))
        return false;
    ahead->size -= size;
    memmove(ahead->data, ahead->data + size, ahead->size);
    return true;
}

/* Whether the current file may end here. */
static bool is_whole(const BinaryReader *reader)
{
    uint64_t promised = current_file(reader)->rows;
    return !reader->partial.size && (promised == ROWS_UNTIL_END || promised == reader->file_rows);
}

static bool fail_wrong_length(const BinaryReader *reader, Error *err)
{
    size_t file = reader->base.source.opened - 1, left_over = reader->partial.size;
    uint64_t promised = current_file(reader)->rows;
    if (!reader->file_rows && !binary_check_start(reader, file, reader->partial.data, left_over, err))
        return false;
    if (promised != ROWS_UNTIL_END && reader->file_rows < promised)
        return binary_fail_too_few(reader, reader->file_rows, err);
    if (promised != ROWS_UNTIL_END)
        error_set(err, ERROR_DATA,
                  "the file goes on here, but its shape says %" PRIu64 " record%s; to stop here, use --limit", promised,
                  promised == 1 ? "" : "s");
    else
        error_set(err, ERROR_DATA, "the file ends inside a record: records are %zu bytes, and %zu %s left over; %s",
                  reader->base.stride, left_over, left_over == 1 ? "byte is" : "bytes are",
                  reader->seems_text
                      ? "it looks like text, which needs --from csv; else check the layout, or use --limit"
                      : "check the layout, or stop short with --limit");
    reader_locate(&reader->base, (SourcePosition){file, reader->file_rows}, err);
    return false;
}

/* Moves to the next file if the current one has no more records. An NPY file must end with those that its header
 * counts, and other files may go on. `has_ended` is set if no file has more. */
static bool find_records(BinaryReader *reader, bool *has_ended, Error *err)
{
    Source *source = &reader->base.source;
    *has_ended = false;
    if (!source->opened || reader->is_file_unstarted)
        return binary_start_file(reader, err);
    bool has_all = current_file(reader)->rows == reader->file_rows;
    if (!has_all && (!source->ended || reader->partial.size >= reader->base.stride))
        return true;
    if (has_all && !(reader->is_npy ? binary_look_ahead(reader, 1, err) : binary_pass_trailer(reader, err)))
        return false;
    if ((reader->is_npy || !has_all) && !is_whole(reader))
        return fail_wrong_length(reader, err);
    *has_ended = source->opened == source->count;
    return *has_ended || binary_start_file(reader, err);
}

/* Reads up to `size` bytes of whole records, and keeps back the start of the next one. */
static bool read_records(BinaryReader *reader, Batch *batch, size_t size, Error *err)
{
    Buffer *records = &batch->records;
    size_t stride = reader->base.stride;
    if (!binary_take_ahead(reader, MIN(reader->partial.size, size), records, err) ||
        !source_read(&reader->base.source, records, batch->lead + stride, batch->lead + size, err))
        return false;
    size_t got = records->size - batch->lead, left_over = got % stride;
    if (!reader->file_rows || got >= TEXT_PROOF_BYTES)
        reader->seems_text = binary_seems_text(&reader->base.fields, records->data + batch->lead, got);
    records->size -= left_over;
    return buffer_append(&reader->partial, records->data + records->size, left_over, err);
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    BinaryReader *reader = (BinaryReader *)self;
    Source *source = &self->source;
    bool has_ended;
    if (!find_records(reader, &has_ended, err))
        return false;
    size_t rows = MAX(self->limits.batch_bytes / self->stride, 1);
    rows = self->limits.batch_rows ? MIN(rows, self->limits.batch_rows) : rows;
    rows = MIN(rows, current_file(reader)->rows - reader->file_rows);
    size_t size = MIN(rows, self->limits.limit - reader->base.next_row) * self->stride;
    batch->start = (SourcePosition){source->opened - 1, reader->file_rows};
    if (!buffer_reset(&batch->records, batch->lead, err))
        return false;
    bool may_defer = size >= MIN_DEFERRED_BYTES && !reader->partial.size;
    if (may_defer && batch->may_map && reader->file_rows) /* `decode` looks at a file's first records */
        batch->mapped = source_map_range(source, batch->lead, size, &batch->mapping);
    if (batch->mapped)
        batch->rows = size / self->stride;
    else if (may_defer && (batch->unread.fd = source_take_range(source, size, &batch->unread.offset)) >= 0)
        batch->unread.size = size;
    else if (read_records(reader, batch, size, err))
        size = batch->records.size - batch->lead;
    else
        return false;
    reader->file_rows += size / self->stride;
    reader->base.next_row += size / self->stride;
    batch->last =
        has_ended || reader->base.next_row == self->limits.limit || (source_finished(source) && is_whole(reader));
    return true;
}

static bool fetch(const Reader *self, Batch *batch, Error *err)
{
    size_t size = batch->unread.size;
    batch->unread.size = 0;
    if (!size)
        return true;
    bool is_read = buffer_reserve(&batch->records, size, err) &&
                   source_read_range(&self->source, batch->start.file, batch->unread.fd, batch->unread.offset, size,
                                     batch->records.data + batch->lead, err);
    source_close_range(&self->source, batch->unread.fd, batch->unread.offset, size);
    batch->records.size += is_read ? size : 0;
    return is_read;
}

static bool decode(const Reader *self, Batch *batch, Error *err)
{
    if (batch->mapped)
        return true;
    size_t size = batch->records.size - batch->lead;
    batch->rows = 0;
    if (!batch->start.position && !binary_check_start((const BinaryReader *)self, batch->start.file,
                                                      batch->records.data + batch->lead, size, err))
        return false;
    batch->rows = size / self->stride;
    return true;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    uint64_t byte = ((const BinaryReader *)self)->files[position.file].header_bytes + position.position * self->stride;
    error_prepend(err, "%s: record %" PRIu64 " (byte %" PRIu64 "): ", source_name(&self->source, position.file),
                  position.position, byte);
}

/* The first file gave the types. Opening the others checks that theirs are the same. */
static bool infer_types(Reader *self, Error *err)
{
    while (self->source.opened < self->source.count)
        if (!binary_start_file((BinaryReader *)self, err))
            return false;
    return true;
}

static void close_reader(Reader *self)
{
    BinaryReader *reader = (BinaryReader *)self;
    for (size_t file = 0; file < self->source.opened; file++)
        buffer_free(&reader->files[file].header);
    buffer_free(&reader->partial);
    source_close(&self->source);
}

bool binary_reader_open(Arena *arena, const InputRequest *request, bool is_npy, Source source, Reader **opened,
                        Error *err)
{
    BinaryReader *reader = ARENA_NEW(arena, BinaryReader, 1);
    reader->base = (Reader){.source = source,
                            .limits = request->limits,
                            .slot = slot,
                            .set_field = set_field,
                            .next_chunk = next_chunk,
                            .fetch = fetch,
                            .decode = decode,
                            .locate = locate,
                            .close = close_reader,
                            .infer_types = infer_types,
                            .seeker = &binary_seeker};
    reader->arena = arena;
    reader->is_npy = is_npy;
    reader->zone = request->zone;
    reader->is_guarded = request->is_format_guessed && !is_npy && request->header_bytes == NO_HEADER_BYTES &&
                         !request->schema->header_bytes && !request->schema->header_keys;
    reader->schema = request->schema;
    reader->borrows_schema = request->borrows_schema;
    reader->files = ARENA_NEW(arena, BinaryFile, source.count);
    *opened = &reader->base;
    if (!is_npy)
        reader->base.fields = *request->schema;
    else if (!binary_start_file(reader, err))
        return false;
    const Layout *layout = &reader->base.fields;
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (leaf->type == TYPE_STRING)
            return fail(err, ERROR_USAGE, "field %s is a string, which binary input cannot hold; use char with a count",
                        quoted(leaf->name).text);
    if (layout->header_keys && layout->header_keys->size && !binary_find_record_size(reader, err))
        return false;
    reader->base.stride = layout->stride;
    return true;
}

BinaryReader *binary_reader_of(Reader *reader)
{
    return reader->close == close_reader ? (BinaryReader *)reader : NULL;
}

static bool take_more_records(BinaryReader *reader, Buffer *bytes, Error *err)
{
    Batch batch = {.records = *bytes};
    bool ok = true;
    reader->base.limits.limit = UINT64_MAX;
    while (ok && !batch.records.size && !batch.last)
        ok = next_chunk(&reader->base, &batch, err) && fetch(&reader->base, &batch, err);
    *bytes = batch.records;
    return ok;
}

bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err)
{
    Source *source = &reader->base.source;
    bytes->size = 0;
    if (reader->is_npy)
        return take_more_records(reader, bytes, err);
    if (!binary_take_ahead(reader, reader->partial.size, bytes, err))
        return false;
    while (!bytes->size && !source_finished(source))
        if ((source->ended && !source_next_file(source, err)) ||
            !source_read(source, bytes, 1, reader->base.limits.batch_bytes, err))
            return false;
    return true;
}
