/* Writes an Arrow stream, or a file.
 *
 * Not every reader takes the deltas of a dictionary, and a file may not replace one. So a stream replaces a dictionary
 * that changes, unless deltas of the input have made it too large to repeat. A file has deltas for those who read it as
 * a stream, but its footer lists only a whole dictionary at the end. */
#include "formats/arrow/dictionary.h"

#include <sys/param.h>

enum {
    FILE_BATCH_ROWS = 1 << 16,
    MOST_REPEATED_VALUES = 1024,   /* of a stream's dictionary, beyond the rows of the batch that extends it */
    LEAST_DIRECT_BYTES = 16 << 10, /* shorter pieces are gathered, to save calls of the system */
};

typedef struct {
    ColumnarOutput base;
    bool is_file;
    OutputDictionary *dictionaries;     /* for each column */
    Block *whole_dictionaries;          /* for each column: the message that has all its values; zeros if none has */
    Buffer blocks;                      /* of a file's record batches */
    Buffer nodes, ranges, view_buffers; /* of the message that is being written */
    Buffer gathered;                    /* bytes that are not written yet */
} ArrowOutput;

static bool start(ColumnarOutput *self, Arena *arena, STRING *header, Error *err)
{
    ArrowOutput *output = (ArrowOutput *)self;
    output->dictionaries = ARENA_NEW(arena, OutputDictionary, self->schema.column_count);
    output->whole_dictionaries = ARENA_NEW(arena, Block, self->schema.column_count);
    Buffer bytes = {0};
    bool ok = (!output->is_file || buffer_append(&bytes, ARROW_MAGIC "\0", ARROW_ALIGN, err)) &&
              arrow_schema_write(&self->schema.root, &bytes, err);
    *header = (STRING){(const U8 *)arena_copy(arena, (const char *)bytes.data, bytes.size), bytes.size};
    buffer_free(&bytes);
    return ok;
}

/* The indexes of a dictionary are added later, since they depend on the chunks before. */
static bool encode_chunk(const ColumnarOutput *self, OutputChunk *chunk, TaskPool *pool, Error *err)
{
    (void)pool;
    const SchemaColumn *column = &self->schema.columns[chunk->column];
    return body_add_nodes(column, chunk->column ? column - 1 : NULL, chunk, err) &&
           (column->type->dictionary.is_used || body_add_values(column->type, chunk, err));
}

static bool write_gathered(ArrowOutput *output, Sink *sink, Error *err)
{
    size_t size = output->gathered.size;
    output->gathered.size = 0;
    return !size || sink_write(sink, output->gathered.data, size, err);
}

static bool put(ArrowOutput *output, const void *bytes, size_t size, Sink *sink, Error *err)
{
    return size < LEAST_DIRECT_BYTES ? buffer_append(&output->gathered, bytes, size, err)
                                     : write_gathered(output, sink, err) && sink_write(sink, bytes, size, err);
}

#define FOR_EACH_PART(part, chunk)                                                                                     \
    for (const BodyPart *part = (const BodyPart *)(chunk)->facts.data,                                                 \
                        *end = part + (chunk)->facts.size / sizeof *part;                                              \
         part < end; part++)

/* Lists the nodes and buffers of the chunks, and sets the length of their body. */
static bool lay_out_body(ArrowOutput *output, const OutputChunk *chunks, size_t count, I64 *body_length, Error *err)
{
    output->nodes.size = output->ranges.size = output->view_buffers.size = 0;
    BodyRange range = {0};
    bool ok = true;
    for (const OutputChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        FOR_EACH_PART(part, chunk)
        {
            if (part->kind == PART_NODE) {
                ok = ok && buffer_append(&output->nodes, &part->node, sizeof part->node, err);
            } else if (part->kind == PART_VIEW_BUFFERS) {
                ok = ok && buffer_append(&output->view_buffers, &(I64){(I64)part->size}, sizeof(I64), err);
            } else if (part->kind == PART_BYTES) {
                range.length += (I64)part->size;
            } else {
                ok = ok && buffer_append(&output->ranges, &range, sizeof range, err);
                range = (BodyRange){roundup(range.offset + range.length, ARROW_ALIGN), 0};
            }
        }
    }
    *body_length = range.offset;
    return ok;
}

static bool write_body(ArrowOutput *output, const OutputChunk *chunks, size_t count, Sink *sink, Error *err)
{
    size_t written = 0;
    for (const OutputChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        FOR_EACH_PART(part, chunk)
        {
            size_t size = part->kind == PART_BYTES        ? part->size
                          : part->kind == PART_BUFFER_END ? -written % ARROW_ALIGN
                                                          : 0;
            const void *bytes = part->kind != PART_BYTES ? &(U64){0}
                                : part->bytes            ? part->bytes
                                                         : (const void *)(chunk->bytes.data + part->offset);
            if (size && !put(output, bytes, size, sink, err))
                return false;
            written += size;
        }
    }
    return write_gathered(output, sink, err);
}

static void add_batch_table(const ArrowOutput *output, FlatWriter *writer, size_t link, uint64_t rows)
{
    FlatField fields[] = {[BATCH_LENGTH] = {sizeof(I64), .value = (I64)rows},
                          [BATCH_NODES] = {.size = FLAT_LINK},
                          [BATCH_BUFFERS] = {.size = FLAT_LINK},
                          [BATCH_VIEW_BUFFERS] = {.size = output->view_buffers.size ? FLAT_LINK : 0}};
    flat_add_table(writer, link, fields, COUNT_OF(fields));
    flat_add_vector(writer, fields[BATCH_NODES].position, output->nodes.data, output->nodes.size / sizeof(Node),
                    sizeof(Node));
    flat_add_vector(writer, fields[BATCH_BUFFERS].position, output->ranges.data,
                    output->ranges.size / sizeof(BodyRange), sizeof(BodyRange));
    if (output->view_buffers.size)
        flat_add_vector(writer, fields[BATCH_VIEW_BUFFERS].position, output->view_buffers.data,
                        output->view_buffers.size / sizeof(I64), sizeof(I64));
}

/* Writes a record batch; or with `dictionary`, which has the fields of its table, a dictionary. Sets `block`. */
static bool write_message(ArrowOutput *output, const OutputChunk *chunks, uint64_t rows, FlatField *dictionary,
                          Block *block, Sink *sink, Error *err)
{
    size_t count = dictionary ? 1 : output->base.schema.column_count;
    *block = (Block){.offset = (I64)sink->bytes};
    if (!lay_out_body(output, chunks, count, &block->body_length, err))
        return false;
    FlatWriter writer = {&output->gathered, err, false};
    size_t link =
        arrow_message_start(&writer, dictionary ? MESSAGE_DICTIONARY : MESSAGE_RECORDS, (uint64_t)block->body_length);
    if (dictionary) {
        flat_add_table(&writer, link, dictionary, DICTIONARY_IS_DELTA + 1);
        link = dictionary[DICTIONARY_BATCH].position;
    }
    add_batch_table(output, &writer, link, rows);
    if (!arrow_message_end(&writer, 0))
        return false;
    block->metadata_length = (I32)output->gathered.size;
    return write_body(output, chunks, count, sink, err);
}

/* Writes the values of a column's dictionary from `first` on. */
static bool write_dictionary(ArrowOutput *output, size_t column, size_t first, Sink *sink, Error *err)
{
    OutputDictionary *dictionary = &output->dictionaries[column];
    ColumnType type = *output->base.schema.columns[column].type;
    type.dictionary.is_used = false;
    Array values;
    OutputChunk chunk = {.arrays = &values, .array_count = 1};
    FlatField fields[] = {[DICTIONARY_ID] = {sizeof(I64), .value = (I64)column},
                          [DICTIONARY_BATCH] = {.size = FLAT_LINK},
                          [DICTIONARY_IS_DELTA] = {1, .value = first > 0}};
    Block block = {0};
    bool ok = dictionary_values(dictionary, &type, first, &values, err) &&
              body_add_nodes(&(SchemaColumn){NULL, &type, (const ColumnType *[]){&type}, 1, 1}, NULL, &chunk, err) &&
              body_add_values(&type, &chunk, err) &&
              write_message(output, &chunk, values.length, fields, &block, sink, err);
    output->whole_dictionaries[column] = first ? (Block){0} : block;
    dictionary->written = dictionary->values.count;
    dictionary->is_started = true;
    array_release(&values);
    buffer_free(&chunk.bytes);
    buffer_free(&chunk.facts);
    return ok;
}

static bool encode_indexes(ArrowOutput *output, OutputChunk *chunk, Sink *sink, Error *err)
{
    const SchemaColumn *column = &output->base.schema.columns[chunk->column];
    OutputDictionary *dictionary = &output->dictionaries[chunk->column];
    bool ok = dictionary_add_indexes(dictionary, column->type, !output->is_file, chunk, err),
         wants_delta = output->is_file || dictionary->written > chunk_length(chunk) + MOST_REPEATED_VALUES;
    ok = ok && ((dictionary->is_started && dictionary->written == dictionary->values.count) ||
                write_dictionary(output, chunk->column, wants_delta ? dictionary->written : 0, sink, err));
    if (!ok && err->kind == ERROR_DATA)
        error_in_column(err, column->name);
    return ok;
}

static bool write_group(ColumnarOutput *self, OutputChunk *chunks, uint64_t rows, Sink *sink, Error *err)
{
    ArrowOutput *output = (ArrowOutput *)self;
    for (size_t i = 0; i < self->schema.column_count; i++)
        if (self->schema.columns[i].type->dictionary.is_used && !encode_indexes(output, &chunks[i], sink, err))
            return false;
    Block block;
    return write_message(output, chunks, rows, NULL, &block, sink, err) &&
           (!output->is_file || buffer_append(&output->blocks, &block, sizeof block, err));
}

static bool add_footer(ArrowOutput *output, size_t dictionary_count, Error *err)
{
    Buffer *out = &output->gathered;
    size_t start = out->size;
    FlatWriter writer = {out, err, false};
    FlatField fields[] = {[FOOTER_VERSION] = {sizeof(I16), .value = ARROW_V5},
                          [FOOTER_SCHEMA] = {.size = FLAT_LINK},
                          [FOOTER_DICTIONARIES] = {.size = FLAT_LINK},
                          [FOOTER_BATCHES] = {.size = FLAT_LINK}};
    flat_add_table(&writer, flat_start(&writer), fields, COUNT_OF(fields));
    arrow_schema_add_table(&writer, fields[FOOTER_SCHEMA].position, &output->base.schema.root);
    flat_add_vector(&writer, fields[FOOTER_DICTIONARIES].position, output->whole_dictionaries, dictionary_count,
                    sizeof(Block));
    flat_add_vector(&writer, fields[FOOTER_BATCHES].position, output->blocks.data, output->blocks.size / sizeof(Block),
                    sizeof(Block));
    return flat_finish(&writer) && buffer_append(out, &(I32){(I32)(out->size - start)}, sizeof(I32), err) &&
           buffer_append(out, ARROW_MAGIC, MAGIC_BYTES, err);
}

static bool finish(ColumnarOutput *self, Sink *sink, Error *err)
{
    ArrowOutput *output = (ArrowOutput *)self;
    size_t count = 0;
    for (size_t i = 0; output->is_file && i < self->schema.column_count; i++) {
        if (!self->schema.columns[i].type->dictionary.is_used)
            continue;
        if (!output->whole_dictionaries[i].offset && !write_dictionary(output, i, 0, sink, err))
            return false;
        output->whole_dictionaries[count++] = output->whole_dictionaries[i];
    }
    return buffer_append(&output->gathered, (I32[]){ARROW_MARKER, 0}, ARROW_PREFIX_BYTES, err) &&
           (!output->is_file || add_footer(output, count, err)) && write_gathered(output, sink, err);
}

static void close_output(ColumnarOutput *self)
{
    ArrowOutput *output = (ArrowOutput *)self;
    for (size_t i = 0; i < self->schema.column_count; i++)
        dictionary_free(&output->dictionaries[i]);
    Buffer *buffers[] = {&output->blocks, &output->nodes, &output->ranges, &output->view_buffers, &output->gathered};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}

/* Standard output gets a stream, as do a name that ends in .arrows, a pipe and a device. */
static bool wants_file(Arena *arena, const char *path)
{
    return !path_is_standard(path) && !path_ends_in(path, path_plain_length(path), ".arrows") &&
           sink_can_replace(arena, path);
}

bool arrow_make_writer(const WriterRequest *request, Writer **writer, Error *err)
{
    /* A stream may end after any batch, so one that has failed ends with a message that is cut off. */
    static const I32 cut_message[] = {ARROW_MARKER, ARROW_ALIGN};
    ArrowOutput *output = ARENA_NEW(request->arena, ArrowOutput, 1);
    output->is_file = wants_file(request->arena, request->path);
    output->base = (ColumnarOutput){.group_rows = output->is_file ? FILE_BATCH_ROWS : 0,
                                    .expands_dictionaries = true,
                                    .start = start,
                                    .encode_chunk = encode_chunk,
                                    .write_group = write_group,
                                    .finish = finish,
                                    .failure_mark = {(const U8 *)cut_message, sizeof cut_message},
                                    .close = close_output};
    return columnar_writer_make(request, &output->base, writer, err);
}
