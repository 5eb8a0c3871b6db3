/* Reads an Arrow file by its footer, or a stream message by message. From a pipe, a file is read as the stream in it.
 */
#include "formats/arrow/messages.h"

#include "formats/columnar/field.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

enum { TRAILER_BYTES = sizeof(I32) + MAGIC_BYTES };

typedef struct {
    ColumnarFile base;
    Arena *arena;
    MessageSource messages;
    Buffer start;        /* the first bytes of a message */
    Array *dictionaries; /* for each column; `memory` is NULL until one has come */
    uint64_t batches;    /* given so far */
    bool is_file;        /* it starts with the magic */

    /* If the footer has been read. */
    Block *blocks; /* of the dictionaries, then of the record batches */
    size_t block_count, next_block;
} ArrowFile;

static void close_file(ColumnarFile *self)
{
    ArrowFile *file = (ArrowFile *)self;
    for (size_t i = 0; file->dictionaries && i < self->schema.column_count; i++)
        array_release(&file->dictionaries[i]);
    buffer_free(&file->messages.metadata);
    buffer_free(&file->start);
    if (file->messages.fd >= 0)
        close(file->messages.fd);
}

static bool read_start(ArrowFile *file, Error *err)
{
    file->start.size = 0;
    return stream_read(file->messages.source, sizeof(I32), &file->start, err);
}

static bool next_message(ArrowFile *file, Message *message, Error *err)
{
    *message = (Message){0};
    if (file->base.has_index)
        return file->next_block == file->block_count ||
               message_read_block(&file->messages, file->blocks[file->next_block++], message, err);
    return read_start(file, err) &&
           message_read(&file->messages, (STRING){file->start.data, file->start.size}, message, err);
}

/* Decodes all of a batch of one column, and appends its pages to `arrays`. */
static bool decode_whole(RecordBatch *batch, Array **arrays, size_t *count, Error *err)
{
    Buffer page_rows = {0};
    bool ok = arrow_list_pages(&batch->base, 0, &page_rows, err);
    for (size_t page = 0; ok && page < page_rows.size / sizeof(uint64_t); page++)
        ok = arrow_decode_page(&batch->base, 0, page, ARENA_PUSH(&batch->arena, *arrays, *count), err);
    buffer_free(&page_rows);
    return ok;
}

/* Reads the body of a dictionary message as values of `column`, and replaces or extends its dictionary. */
static bool load_dictionary(ArrowFile *file, const Message *message, size_t column, Error *err)
{
    const SchemaColumn *described = &file->base.schema.columns[column];
    ColumnType type = *described->type;
    type.dictionary.is_used = false;
    type.is_nullable = true;
    type.arrow_parts = type.dictionary.parts;
    ColumnSchema schema = {{.children = &type, .child_count = 1, .arrow_parts = type.arrow_parts},
                           &(SchemaColumn){described->name, &type, (const ColumnType *[]){&type}, 1, 1},
                           1};
    RecordBatch *batch;
    if (!record_batch_open(&schema, flat_table(message->header, DICTIONARY_BATCH), message->body_length,
                           file->arena->exhausted, &batch, err))
        return false;
    Array *known = &file->dictionaries[column], *arrays = NULL, joined;
    size_t count = 0;
    bool is_delta = known->length && flat_integer(message->header, DICTIONARY_IS_DELTA, 1, false);
    bool ok = (type.kind != COLUMN_NULL && (type.size || column_type_varies(&type))) ||
              batch->base.rows <= UINT16_MAX ||
              fail(err, ERROR_DATA, "it claims %" PRIu64 " values, which can all only be the same", batch->base.rows);
    ok = ok && message_take_body(&file->messages, message, &(bool){true}, batch, err) &&
         decode_whole(batch, &arrays, &count, err) && array_join(&type, arrays, count, &joined, err);
    for (size_t i = 0; i < count; i++)
        array_release(&arrays[i]);
    batch->base.close(&batch->base);
    if (!ok)
        return false;
    if (is_delta) {
        ok = array_extend(&type, known, &joined, err);
        array_release(&joined);
    } else {
        array_release(known);
        *known = joined;
    }
    return ok;
}

/* Several columns may share a dictionary. */
static bool read_dictionary(ArrowFile *file, const Message *message, Error *err)
{
    const ColumnSchema *schema = &file->base.schema;
    int64_t id = flat_integer(message->header, DICTIONARY_ID, sizeof(I64), 0);
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < schema->column_count; i++) {
        const ColumnType *type = schema->columns[i].type;
        if (!file->base.is_used[i] || !type->dictionary.is_used || type->dictionary.id != id)
            continue;
        first = MIN(first, i);
        if (i == first ? !load_dictionary(file, message, i, err)
                       : !column_types_agree(type, schema->columns[first].type) &&
                             !fail(err, ERROR_DATA, "it is shared with a column of another type")) {
            error_prepend(err, "the dictionary of column %s: ", quoted(schema->columns[i].name).text);
            return false;
        }
        Array shared = array_retain(file->dictionaries[first]);
        array_release(&file->dictionaries[i]);
        file->dictionaries[i] = shared;
    }
    return first != SIZE_MAX || message_take_body(&file->messages, message, NULL, NULL, err);
}

/* A column with no dictionary yet gets an empty one, which serves if all its values are null. */
static bool read_records(ArrowFile *file, const Message *message, RowGroup **group, Error *err)
{
    const ColumnSchema *schema = &file->base.schema;
    RecordBatch *batch;
    if (!record_batch_open(schema, message->header, message->body_length, file->arena->exhausted, &batch, err))
        return false;
    bool ok = message_take_body(&file->messages, message, file->base.is_used, batch, err);
    for (size_t i = 0; ok && i < schema->column_count; i++) {
        if (schema->columns[i].type->dictionary.is_used && !file->dictionaries[i].memory)
            ok = array_join(schema->columns[i].type, NULL, 0, &file->dictionaries[i], err);
        batch->columns[i].dictionary = array_retain(file->dictionaries[i]);
    }
    batch->base.file = &file->base;
    if (ok)
        *group = &batch->base;
    else
        batch->base.close(&batch->base);
    return ok;
}

/* Checks what follows the stream's last message: nothing, or a file's footer. */
static bool check_end(ArrowFile *file, bool has_marker, Error *err)
{
    enum { STEP_BYTES = 64 << 10 };
    Source *source = file->messages.source;
    Buffer *rest = &file->start;
    if (!has_marker && !file->is_file)
        file->base.note = "the stream has no marker at its end, so it may have been cut short between two batches";
    for (rest->size = 0; !source->ended && (file->is_file || !rest->size);) {
        if (rest->size > MAGIC_BYTES)
            memmove(rest->data, rest->data + rest->size - MAGIC_BYTES, MAGIC_BYTES);
        rest->size = MIN(rest->size, MAGIC_BYTES);
        if (!stream_read(source, file->is_file ? STEP_BYTES : 1, rest, err))
            return false;
    }
    if (!file->is_file)
        return !rest->size ||
               fail(err, ERROR_DATA, "more follows the end of the stream; name each stream as a file of its own");
    return (rest->size >= MAGIC_BYTES && !memcmp(rest->data + rest->size - MAGIC_BYTES, ARROW_MAGIC, MAGIC_BYTES)) ||
           fail(err, ERROR_DATA, "the file has no footer, so it may have been cut short");
}

static bool next_group(ColumnarFile *self, RowGroup **group, Error *err)
{
    ArrowFile *file = (ArrowFile *)self;
    *group = NULL;
    Message message;
    bool ok;
    while ((ok = next_message(file, &message, err)) && message.kind == MESSAGE_DICTIONARY)
        if (!read_dictionary(file, &message, err))
            break;
    if (ok && !message.kind)
        return file->base.has_index || check_end(file, message.has_end_marker, err);
    if (ok && message.kind == MESSAGE_SCHEMA)
        error_set(err, ERROR_DATA, "a second schema stands in its place");
    if (ok && message.kind == MESSAGE_RECORDS && read_records(file, &message, group, err)) {
        file->batches++;
        return true;
    }
    if (err->kind == ERROR_DATA)
        error_prepend(err, "batch %" PRIu64 ": ", file->batches);
    return false;
}

static bool read_footer(ArrowFile *file, ColumnType *root, Error *err)
{
    MessageSource *from = &file->messages;
    uint8_t trailer[TRAILER_BYTES] = {0};
    U32 size;
    if (from->size >= ARROW_ALIGN + TRAILER_BYTES &&
        !source_read_range(from->source, from->file, from->fd, from->size - TRAILER_BYTES, TRAILER_BYTES, trailer, err))
        return false;
    memcpy(&size, trailer, sizeof size);
    if (memcmp(trailer + sizeof size, ARROW_MAGIC, MAGIC_BYTES) != 0)
        return fail(
            err, ERROR_DATA,
            "the file has no footer, so it may have been cut short; to read the batches that it has, pipe it in "
            "with --from arrow");
    if (size > from->size - TRAILER_BYTES)
        return fail(err, ERROR_DATA, "the footer claims %" PRIu32 " bytes, more than the file has", size);
    if (!buffer_reset(&from->metadata, size, err) ||
        (size && !source_read_range(from->source, from->file, from->fd, from->size - TRAILER_BYTES - size, size,
                                    from->metadata.data, err)))
        return false;
    FlatReader reader = {{from->metadata.data, size}, false};
    FlatObject footer = flat_root(&reader), dictionaries = flat_vector(footer, FOOTER_DICTIONARIES, sizeof(Block)),
               batches = flat_vector(footer, FOOTER_BATCHES, sizeof(Block));
    if (reader.is_corrupt)
        return fail(err, ERROR_DATA, "the footer is corrupt");
    file->base.has_index = true;
    file->block_count = dictionaries.count + batches.count;
    file->blocks = ARENA_NEW(file->arena, Block, file->block_count);
    memcpy(mempcpy(file->blocks, reader.bytes.bytes + dictionaries.position, dictionaries.count * sizeof(Block)),
           reader.bytes.bytes + batches.position, batches.count * sizeof(Block));
    return arrow_schema_from_table(file->arena, flat_table(footer, FOOTER_SCHEMA),
                                   flat_integer(footer, FOOTER_VERSION, sizeof(I16), ARROW_V4), root, err);
}

static bool fail_not_arrow(const Buffer *start, Error *err)
{
    if (!start->size)
        return fail(err, ERROR_DATA, "it is empty, but an Arrow stream starts with its schema");
    if (start->size == sizeof(I32) && !memcmp(start->data, "FEA1", sizeof(I32)))
        return fail(err, ERROR_DATA,
                    "this is version 1 of Feather, which is not Arrow's format; write it again as version 2");
    if (start->size == sizeof(I32) && !memcmp(start->data, "PAR1", sizeof(I32)))
        return fail(err, ERROR_DATA, "this is a Parquet file, not Arrow; add --from parquet");
    return fail(err, ERROR_DATA, "this is neither an Arrow file nor an Arrow stream; name its format with --from");
}

static bool read_schema(ArrowFile *file, bool may_use_footer, ColumnType *root, Error *err)
{
    Buffer *start = &file->start;
    if (!read_start(file, err))
        return false;
    if ((file->is_file = start->size == sizeof(I32) && !memcmp(start->data, ARROW_MAGIC, sizeof(I32)))) {
        if (may_use_footer)
            return read_footer(file, root, err);
        do /* the rest of the magic, and its padding */
            if (!read_start(file, err))
                return false;
        while (start->size == sizeof(I32) && (!memcmp(start->data, "W1\0", sizeof(I32)) || !*(const I32 *)start->data));
    }
    bool is_marked = file->is_file || (start->size == sizeof(I32) && *(const I32 *)start->data == ARROW_MARKER);
    Message message;
    if (message_read(&file->messages, (STRING){start->data, start->size}, &message, err) &&
        message.kind == MESSAGE_SCHEMA)
        return arrow_schema_from_table(file->arena, message.header, message.version, root, err);
    if (err->kind == ERROR_DATA && is_marked)
        error_prepend(err, "the schema: ");
    return (!err->kind || (err->kind == ERROR_DATA && !is_marked)) && fail_not_arrow(start, err);
}

static bool open_file(Arena *arena, Source *source, ColumnarFile **opened, Error *err)
{
    ArrowFile *file = ARENA_NEW(arena, ArrowFile, 1);
    *file = (ArrowFile){
        {.next_group = next_group, .close = close_file}, arena, .messages = {source, source->opened - 1, .fd = -1}};
    int64_t size = source_remaining(source);
    uint64_t start = 0;
    if (size >= 0 && (file->messages.fd = source_take_range(source, 0, &start)) < 0)
        return source_fail_range(source, 0, err);
    file->messages.size = start + (uint64_t)size;
    ColumnType root;
    if (!read_schema(file, size >= 0 && !start, &root, err) ||
        !column_schema_make(arena, root, &file->base.schema, err)) {
        close_file(&file->base);
        return false;
    }
    file->dictionaries = ARENA_NEW(arena, Array, file->base.schema.column_count);
    *opened = &file->base;
    return true;
}

const ColumnarInput arrow_input = {.group_title = "batch", .open_file = open_file};
