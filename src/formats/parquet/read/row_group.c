/* The shared reader's pages hold whole rows, but a stored page may end within a row's list. So each of the former is a
 * stretch of one or more of the latter. */
#include "formats/parquet/read/row_group.h"

#include "formats/parquet/read/page.h"
#include "formats/parquet/read/schema.h"

#include <stdlib.h>

typedef struct {
    size_t first, count; /* of stored pages */
    uint64_t rows;
} Stretch;

typedef struct {
    StoredChunk stored;
    Array dictionary;
    Buffer stretches;
} OpenChunk;

typedef struct {
    RowGroup base;
    struct {
        STRING metadata;
        OpenChunk *open; /* once its pages are listed */
    } chunks[];
} ParquetGroup;

static size_t chunk_of(const RowGroup *group, size_t column)
{
    const ParquetColumn *native = group->file->schema.columns[column].type->native;
    return native->chunk;
}

bool parquet_group_chunk(const RowGroup *group, size_t column, StoredChunk *chunk, Error *err)
{
    STRING metadata = ((const ParquetGroup *)group)->chunks[chunk_of(group, column)].metadata;
    return stored_chunk_open(chunk, (const ParquetFile *)group->file, column, metadata, group->rows, err);
}

static bool add_stretch(OpenChunk *chunk, Stretch stretch, Buffer *page_rows, Error *err)
{
    return buffer_append(&chunk->stretches, &stretch, sizeof stretch, err) &&
           buffer_append(page_rows, &stretch.rows, sizeof stretch.rows, err);
}

static bool list_stretches(OpenChunk *chunk, uint64_t rows, Buffer *page_rows, Error *err)
{
    const StoredChunk *stored = &chunk->stored;
    size_t per_row = stored->column->values_per_row, count = stored_page_count(stored);
    /* Where a list is null, only the levels show where rows end. */
    if ((uint64_t)stored->metadata.num_values / per_row != rows)
        return add_stretch(chunk, (Stretch){0, count, rows}, page_rows, err);
    uint64_t entries = 0;
    for (size_t first = 0, end = 1; end <= count; end++) {
        entries += (uint64_t)stored_pages(stored)[end - 1].header.contents.num_values;
        if (entries % per_row)
            continue;
        if (!add_stretch(chunk, (Stretch){first, end - first, entries / per_row}, page_rows, err))
            return false;
        first = end;
        entries = 0;
    }
    return true;
}

static bool list_pages(RowGroup *base, size_t column, Buffer *page_rows, Error *err)
{
    OpenChunk *chunk = ((ParquetGroup *)base)->chunks[chunk_of(base, column)].open = calloc(1, sizeof *chunk);
    return (chunk || fail_no_memory(err)) && parquet_group_chunk(base, column, &chunk->stored, err) &&
           (!chunk->stored.has_dictionary || dictionary_page_decode(&chunk->stored, &chunk->dictionary, err)) &&
           list_stretches(chunk, base->rows, page_rows, err);
}

static bool decode_page(RowGroup *base, size_t column, size_t page, Array *values, Error *err)
{
    const OpenChunk *chunk = ((ParquetGroup *)base)->chunks[chunk_of(base, column)].open;
    const SchemaColumn *described = chunk->stored.column;
    Stretch stretch = ((const Stretch *)chunk->stretches.data)[page];
    Array *pieces = calloc(stretch.count, sizeof *pieces);
    bool ok = pieces || fail_no_memory(err);
    size_t done = 0;
    for (size_t i = 0; ok && i < stretch.count; done += pieces[i++].length)
        ok = data_page_decode(&chunk->stored, &stored_pages(&chunk->stored)[stretch.first + i], &chunk->dictionary,
                              done, &pieces[i], err);
    ok = ok && ((done % described->values_per_row == 0 && done / described->values_per_row == stretch.rows) ||
                fail(err, ERROR_DATA, "its lists do not have the size that the schema gives"));
    if (ok && stretch.count == 1)
        *values = array_retain(pieces[0]);
    else
        ok = ok && array_join(described->type, pieces, stretch.count, values, err);
    for (size_t i = 0; pieces && i < stretch.count; i++)
        array_release(&pieces[i]);
    free(pieces);
    return ok;
}

static void close_group(RowGroup *base)
{
    ParquetGroup *group = (ParquetGroup *)base;
    for (size_t i = 0; i < ((const ParquetFile *)base->file)->chunk_count; i++) {
        OpenChunk *chunk = group->chunks[i].open;
        if (!chunk)
            continue;
        buffer_free(&chunk->stored.pages);
        buffer_free(&chunk->stretches);
        array_release(&chunk->dictionary);
        free(chunk);
    }
    free(group);
}

bool parquet_group_open(ParquetFile *file, const RowGroupMetaData *metadata, RowGroup **opened, Error *err)
{
    ParquetGroup *group = calloc(1, sizeof *group + file->chunk_count * sizeof group->chunks[0]);
    if (!group)
        return fail_no_memory(err);
    double share = metadata->num_rows ? (double)metadata->num_rows / (double)file->rows : 0;
    group->base = (RowGroup){.file = &file->base,
                             .rows = (uint64_t)metadata->num_rows,
                             .stored_bytes = (uint64_t)(share * (double)(file->data_end + file->footer.size)),
                             .list_pages = list_pages,
                             .decode_page = decode_page,
                             .close = close_group};
    ByteCursor cursor = cursor_on(metadata->columns.items);
    for (size_t i = 0; i < file->chunk_count && thrift_take(&cursor, &group->chunks[i].metadata);)
        i++;
    *opened = &group->base;
    return true;
}
