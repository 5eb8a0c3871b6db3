#include "formats/arrow/record_batch.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_COMPRESSION = 1 << 16 }; /* neither codec makes more bytes than this of one */

typedef struct {
    RecordBatch *batch;
    FlatObject nodes, view_buffers;
    size_t node, range, view, column; /* the next of each */
    size_t path[MAX_COLUMN_DEPTH];
    Error *err;
} BatchWalk;

static void close_batch(RowGroup *self)
{
    RecordBatch *batch = (RecordBatch *)self;
    for (BatchColumn *column = batch->columns; column < batch->columns + batch->schema->column_count; column++) {
        for (size_t i = 0; i < column->buffer_count; i++)
            array_memory_release(column->buffers[i].memory);
        array_release(&column->dictionary);
    }
    array_memory_release(batch->body);
    Arena arena = batch->arena;
    arena_free(&arena);
}

static bool fail_in_column(const BatchWalk *walk, const char *problem)
{
    error_set(walk->err, ERROR_DATA, "%s", problem);
    error_in_column(walk->err, walk->batch->schema->columns[walk->column].name);
    return false;
}

/* Finds the nodes and buffers of a type and all within it. It must have at least `length` values. */
static bool place_type(BatchWalk *walk, const ColumnType *type, uint64_t length, size_t depth)
{
    RecordBatch *batch = walk->batch;
    ArrowParts parts = type->child_count ? (ArrowParts){1, 1, 0} : type->arrow_parts;
    PlacedNode *placed = &batch->nodes[walk->node];
    *placed = (PlacedNode){{flat_word_at(walk->nodes, 2 * walk->node), flat_word_at(walk->nodes, 2 * walk->node + 1)},
                           batch->ranges + walk->range,
                           parts.buffers};
    for (size_t i = 0; i < parts.views; i++, walk->view++)
        placed->range_count += MIN((uint64_t)flat_word_at(walk->view_buffers, walk->view), batch->range_count + 1);
    if (placed->range_count > batch->range_count - walk->range)
        return fail_in_column(walk, "the batch has too few buffers for it");
    for (const BodyRange *range = placed->ranges; range < placed->ranges + placed->range_count; range++)
        if ((uint64_t)range->offset > batch->body_length ||
            (uint64_t)range->length > batch->body_length - range->offset)
            return fail_in_column(walk, "one of its buffers lies outside the batch");
    if (placed->node.length < 0 || (uint64_t)placed->node.length < length ||
        (!depth && (uint64_t)placed->node.length > length))
        return fail_in_column(walk, "its length is not that of the batch");
    walk->path[depth] = walk->node;
    walk->node += parts.nodes;
    walk->range += placed->range_count;
    for (size_t i = 0; i < type->child_count; i++)
        if (!place_type(walk, &type->children[i], length * MAX(type->list_size, 1), depth + 1))
            return false;
    if (type->child_count)
        return true;
    BatchColumn *column = &batch->columns[walk->column++];
    column->nodes = memcpy(ARENA_NEW(&batch->arena, size_t, depth + 1), walk->path, (depth + 1) * sizeof(size_t));
    column->buffers = ARENA_NEW(&batch->arena, BodyBytes, depth + placed->range_count);
    return true;
}

/* Refuses more rows than the body could hold. A command may use no column, and so decode nothing. */
static bool check_rows(const RecordBatch *batch, Error *err)
{
    bool takes_bits = false;
    for (const SchemaColumn *column = batch->schema->columns;
         column < batch->schema->columns + batch->schema->column_count; column++)
        takes_bits |= column->type->size || column_type_varies(column->type);
    uint64_t least_bytes = takes_bits ? batch->base.rows / 8 / (batch->codec ? MOST_COMPRESSION : 1) : 0;
    return (batch->base.rows <= UINT32_MAX && least_bytes <= batch->body_length) ||
           fail(err, ERROR_DATA, "it claims %" PRId64 " rows, which its %" PRIu64 " bytes cannot hold",
                (int64_t)batch->base.rows, batch->body_length);
}

static bool read_metadata(RecordBatch *batch, FlatObject table, Error *err)
{
    static const BlockCodec codecs[] = {CODEC_LZ4_FRAME, CODEC_ZSTD};
    const ColumnType *root = &batch->schema->root;
    FlatObject ranges = flat_vector(table, BATCH_BUFFERS, sizeof(BodyRange)),
               compression = flat_table(table, BATCH_COMPRESSION);
    BatchWalk walk = {batch, flat_vector(table, BATCH_NODES, sizeof(Node)),
                      flat_vector(table, BATCH_VIEW_BUFFERS, sizeof(I64)), .err = err};
    size_t codec = (size_t)flat_integer(compression, 0, 1, 0);
    batch->base.rows = (uint64_t)flat_integer(table, BATCH_LENGTH, sizeof(I64), 0);
    if (!table.position || table.reader->is_corrupt || walk.nodes.count != root->arrow_parts.nodes ||
        walk.view_buffers.count < root->arrow_parts.views)
        return fail(err, ERROR_DATA, "its metadata is corrupt");
    if (codec >= COUNT_OF(codecs) || flat_integer(compression, 1, 1, 0))
        return fail(err, ERROR_DATA, "it is compressed with neither lz4 nor zstd; write it again with one of those");
    batch->codec = compression.position ? codecs[codec] : CODEC_NONE;
    batch->range_count = ranges.count;
    batch->ranges = memcpy(ARENA_NEW(&batch->arena, BodyRange, ranges.count),
                           table.reader->bytes.bytes + ranges.position, ranges.count * sizeof(BodyRange));
    batch->nodes = ARENA_NEW(&batch->arena, PlacedNode, walk.nodes.count);
    if (!check_rows(batch, err))
        return false;
    for (size_t i = 0; i < root->child_count; i++)
        if (!place_type(&walk, &root->children[i], batch->base.rows, 0))
            return false;
    return true;
}

bool record_batch_open(const ColumnSchema *schema, FlatObject table, uint64_t body_length, void (*exhausted)(void),
                       RecordBatch **opened, Error *err)
{
    Arena arena = {.exhausted = exhausted};
    RecordBatch *batch = ARENA_NEW(&arena, RecordBatch, 1);
    BatchColumn *columns = ARENA_NEW(&arena, BatchColumn, schema->column_count);
    *batch = (RecordBatch){{.list_pages = arrow_list_pages, .decode_page = arrow_decode_page, .close = close_batch},
                           arena,
                           schema,
                           .body_length = body_length,
                           .columns = columns};
    if (!read_metadata(batch, table, err)) {
        close_batch(&batch->base);
        return false;
    }
    *opened = batch;
    return true;
}
