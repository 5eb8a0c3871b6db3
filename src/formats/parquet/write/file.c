#include "formats/parquet/write/file.h"

#include "formats/parquet/read/row_group.h"
#include "formats/parquet/read/schema.h"
#include "formats/parquet/write/chunk.h"

#include <sys/param.h>

enum { GROUP_ROWS = 1 << 19 };

typedef struct {
    ColumnarOutput base;
    StoredSchema schema;
    FileMetaData metadata;
    Buffer row_groups; /* their metadata, for the footer */
    Buffer scratch, copied;
} ParquetOutput;

static bool start(ColumnarOutput *base, Arena *arena, STRING *header, Error *err)
{
    *header = string_of(PARQUET_MAGIC);
    return stored_schema_make(arena, &base->schema, &((ParquetOutput *)base)->schema, err);
}

static bool can_copy(const ColumnarOutput *base, size_t column, const RowGroup *group, size_t original_column)
{
    return stored_column_matches(&((const ParquetOutput *)base)->schema.columns[column],
                                 &group->file->schema.columns[original_column]);
}

/* Whether the bounds of a copied chunk hold in the order that the output declares, which is that of the type. */
static bool keeps_bounds(const StoredChunk *original, const StoredColumn *column)
{
    const ParquetColumn *native = original->column->type->native;
    Choice order = original->file->orders[native->chunk];
    const Statistics *statistics = &original->metadata.statistics;
    return column->order != SORT_NONE && (HAS_FIELD(order, ORDER_OF_TYPE) ||
                                          (HAS_FIELD(order, ORDER_IEEE_754) &&
                                           HAS_FIELD(*statistics, STATISTICS_NAN_COUNT) && !statistics->nan_count));
}

/* Checks all of the original that can be checked without decoding it. Its bytes stay in its file until their turn. */
static bool prepare_copy(const StoredColumn *column, const OutputChunk *chunk, ChunkFacts *facts, Error *err)
{
    StoredChunk original = {0};
    bool ok = parquet_group_chunk(chunk->original, chunk->original_column, &original, err) &&
              stored_chunk_verify(&original, err);
    if (ok) {
        facts->original_start = original.start;
        facts->metadata = original.metadata;
        facts->metadata.data_page_offset =
            original.has_dictionary ? (int64_t)(stored_pages(&original)->start - original.start) : 0;
        if (!keeps_bounds(&original, column))
            facts->metadata.statistics.present &= ~STATISTICS_BOUNDS;
    }
    buffer_free(&original.pages);
    return ok;
}

static bool encode_chunk(const ColumnarOutput *base, OutputChunk *chunk, TaskPool *pool, Error *err)
{
    const StoredColumn *column = &((const ParquetOutput *)base)->schema.columns[chunk->column];
    if (!buffer_reset(&chunk->facts, sizeof(ChunkFacts), err))
        return false;
    ChunkFacts *facts = memset(chunk->facts.data, 0, sizeof *facts);
    return chunk->original ? prepare_copy(column, chunk, facts, err) : chunk_encode(column, chunk, pool, facts, err);
}

static bool copy_chunk(ParquetOutput *self, const ParquetFile *file, uint64_t start, uint64_t size, Sink *sink,
                       Error *err)
{
    enum { PIECE_BYTES = 256 << 10 };
    for (uint64_t done = 0; done < size; done += self->copied.size)
        if (!parquet_file_read(file, start + done, MIN(size - done, PIECE_BYTES), &self->copied, err) ||
            !sink_write(sink, self->copied.data, self->copied.size, err))
            return false;
    return true;
}

/* Also appends the chunk's metadata to `scratch`, and counts it in `group`. */
static bool write_chunk(ParquetOutput *self, const OutputChunk *chunk, RowGroupMetaData *group, Sink *sink, Error *err)
{
    const ChunkFacts *facts = (const ChunkFacts *)chunk->facts.data;
    const StoredColumn *column = &self->schema.columns[chunk->column];
    ColumnChunk outer = {FIELD(CHUNK_FILE_OFFSET) | FIELD(CHUNK_META_DATA), .meta_data = facts->metadata};
    ColumnMetaData *metadata = &outer.meta_data;
    metadata->present &= ~FIELD(COLUMN_DICTIONARY_OFFSET);
    metadata->present |= FIELD(COLUMN_PATH) | (metadata->data_page_offset ? FIELD(COLUMN_DICTIONARY_OFFSET) : 0);
    metadata->type = column->element.type;
    metadata->path_in_schema = column->path;
    metadata->dictionary_page_offset = (int64_t)sink->bytes;
    metadata->data_page_offset += (int64_t)sink->bytes;
    group->columns.count++;
    group->total_compressed_size += metadata->total_compressed_size;
    group->total_byte_size += MIN(metadata->total_uncompressed_size, INT64_MAX - group->total_byte_size);
    return thrift_write(column_chunk_fields, &outer, &self->scratch, err) &&
           (chunk->original ? copy_chunk(self, (const ParquetFile *)chunk->original->file, facts->original_start,
                                         (uint64_t)metadata->total_compressed_size, sink, err)
                            : sink_write(sink, chunk->bytes.data, chunk->bytes.size, err));
}

static bool write_group(ColumnarOutput *base, OutputChunk *chunks, uint64_t rows, Sink *sink, Error *err)
{
    ParquetOutput *self = (ParquetOutput *)base;
    RowGroupMetaData group = {FIELD(GROUP_FILE_OFFSET) | FIELD(GROUP_COMPRESSED_SIZE), .num_rows = (int64_t)rows,
                              .file_offset = (int64_t)sink->bytes};
    self->scratch.size = 0;
    for (size_t i = 0; i < base->schema.column_count; i++)
        if (!write_chunk(self, &chunks[i], &group, sink, err))
            return false;
    group.columns.items = buffer_contents(&self->scratch);
    self->metadata.num_rows += group.num_rows;
    self->metadata.row_groups.count++;
    return thrift_write(row_group_fields, &group, &self->row_groups, err);
}

static bool finish(ColumnarOutput *base, Sink *sink, Error *err)
{
    ParquetOutput *self = (ParquetOutput *)base;
    FileMetaData *metadata = &self->metadata;
    Buffer *footer = &self->scratch;
    metadata->present = FIELD(FILE_KEY_VALUES) | FIELD(FILE_CREATED_BY) | FIELD(FILE_COLUMN_ORDERS);
    metadata->version = 1;
    metadata->schema = self->schema.elements;
    metadata->row_groups.items = buffer_contents(&self->row_groups);
    metadata->key_value_metadata = self->schema.key_values;
    metadata->column_orders = self->schema.orders;
    metadata->created_by = string_of("seam");
    footer->size = 0;
    if (!thrift_write(file_fields, metadata, footer, err))
        return false;
    if (footer->size > INT32_MAX)
        return fail(err, ERROR_DATA, "the footer would have more than the 2 GiB that Parquet allows");
    return buffer_append(footer, &(uint32_t){(uint32_t)footer->size}, sizeof(uint32_t), err) &&
           buffer_append(footer, PARQUET_MAGIC, MAGIC_BYTES, err) && sink_write(sink, footer->data, footer->size, err);
}

static void close_output(ColumnarOutput *base)
{
    ParquetOutput *self = (ParquetOutput *)base;
    buffer_free(&self->row_groups);
    buffer_free(&self->scratch);
    buffer_free(&self->copied);
}

bool parquet_writer_make(const WriterRequest *request, Writer **writer, Error *err)
{
    ParquetOutput *self = ARENA_NEW(request->arena, ParquetOutput, 1);
    self->base = (ColumnarOutput){.group_rows = GROUP_ROWS,
                                  .copies_from = &parquet_input,
                                  .can_copy = can_copy,
                                  .start = start,
                                  .encode_chunk = encode_chunk,
                                  .write_group = write_group,
                                  .finish = finish,
                                  .close = close_output};
    return columnar_writer_make(request, &self->base, writer, err);
}
