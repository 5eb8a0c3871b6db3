#include "formats/parquet/read/file.h"

#include "formats/parquet/read/row_group.h"
#include "formats/parquet/read/schema.h"

#include <inttypes.h>
#include <unistd.h>

enum { TAIL_BYTES = sizeof(uint32_t) + MAGIC_BYTES };

bool parquet_file_read(const ParquetFile *file, uint64_t offset, size_t size, Buffer *out, Error *err)
{
    return buffer_reset(out, size, err) &&
           source_read_range(file->source, file->index, file->fd, file->origin + offset, size, out->data, err);
}

/* Refuses a file that does not start and end as Parquet does. */
static bool find_footer(ParquetFile *file, uint64_t size, uint32_t *footer_size, Error *err)
{
    Buffer *bytes = &file->footer;
    if (!parquet_file_read(file, 0, MAGIC_BYTES, bytes, err))
        return false;
    if (memcmp(bytes->data, "PARE", MAGIC_BYTES) == 0)
        return fail(err, ERROR_DATA, "it is encrypted; " DECRYPT_ADVICE);
    if (memcmp(bytes->data, PARQUET_MAGIC, MAGIC_BYTES) != 0)
        return fail(err, ERROR_DATA, "it is not a Parquet file: it does not start with PAR1; --from names its format");
    if (size >= MAGIC_BYTES + TAIL_BYTES && !parquet_file_read(file, size - TAIL_BYTES, TAIL_BYTES, bytes, err))
        return false;
    if (bytes->size < TAIL_BYTES || memcmp(bytes->data + sizeof *footer_size, PARQUET_MAGIC, MAGIC_BYTES) != 0)
        return fail(err, ERROR_DATA,
                    "the file is cut off, or still being written: it ends at byte %" PRIu64
                    " without the footer that lists its row groups",
                    size);
    memcpy(footer_size, bytes->data, sizeof *footer_size);
    if (*footer_size > size - MAGIC_BYTES - TAIL_BYTES)
        return fail(err, ERROR_DATA, "its footer is said to have %" PRIu32 " bytes, but the whole file has %" PRIu64,
                    *footer_size, size);
    file->data_end = size - TAIL_BYTES - *footer_size;
    return true;
}

static bool count_rows(ParquetFile *file, const FileMetaData *metadata, Error *err)
{
    ByteCursor cursor = file->next_groups;
    int64_t rows = 0;
    for (size_t i = 0; i < metadata->row_groups.count; i++) {
        RowGroupMetaData group = {0};
        if (!thrift_read(&cursor, row_group_fields, &group) || group.num_rows < 0 ||
            __builtin_add_overflow(rows, group.num_rows, &rows) || group.columns.count != file->chunk_count)
            return fail(err, ERROR_DATA, "row group %zu: its metadata is corrupt", i);
    }
    file->rows = (uint64_t)rows;
    file->base.has_index = true;
    /* Some old writers leave the total at 0. */
    return !metadata->num_rows || metadata->num_rows == rows ||
           fail(err, ERROR_DATA, "it is said to have %" PRId64 " rows, but its row groups have %" PRId64,
                metadata->num_rows, rows);
}

static bool read_footer(Arena *arena, ParquetFile *file, uint64_t size, Error *err)
{
    uint32_t footer_size;
    if (!find_footer(file, size, &footer_size, err) ||
        !parquet_file_read(file, file->data_end, footer_size, &file->footer, err))
        return false;
    ByteCursor cursor = cursor_on(buffer_contents(&file->footer));
    FileMetaData metadata = {0};
    if (!thrift_read(&cursor, file_fields, &metadata))
        return fail(err, ERROR_DATA, "its footer is corrupt");
    if (!parquet_schema_read(arena, &metadata, &file->base.schema, &file->chunk_count, err))
        return false;
    file->orders = ARENA_NEW(arena, Choice, file->chunk_count);
    cursor = cursor_on(metadata.column_orders.items);
    for (size_t i = 0; metadata.column_orders.count == file->chunk_count && i < file->chunk_count; i++)
        if (!thrift_read(&cursor, column_order_fields, &file->orders[i]))
            return fail(err, ERROR_DATA, "its footer is corrupt");
    file->next_groups = cursor_on(metadata.row_groups.items);
    return count_rows(file, &metadata, err);
}

static bool next_group(ColumnarFile *base, RowGroup **group, Error *err)
{
    ParquetFile *file = (ParquetFile *)base;
    RowGroupMetaData metadata = {0};
    *group = NULL;
    /* `count_rows` has read them all once, so this fails only after the last. */
    return !thrift_read(&file->next_groups, row_group_fields, &metadata) ||
           parquet_group_open(file, &metadata, group, err);
}

static void close_file(ColumnarFile *base)
{
    ParquetFile *file = (ParquetFile *)base;
    buffer_free(&file->footer);
    close(file->fd);
}

static bool open_file(Arena *arena, Source *source, ColumnarFile **opened, Error *err)
{
    int64_t size = source_remaining(source);
    if (size < 0)
        return fail(err, ERROR_USAGE, "Parquet is read from its end, so %s",
                    source->filter ? "it cannot be compressed as a whole; decompress it first, or rename it if only "
                                     "its pages are compressed"
                                   : "it cannot come from a pipe; save it to a file first, or pipe an Arrow stream");
    if (size < MAGIC_BYTES)
        return fail(err, ERROR_DATA, "the file is %s", size ? "cut off" : "empty, which a Parquet file never is");
    ParquetFile *file = ARENA_NEW(arena, ParquetFile, 1);
    *file = (ParquetFile){{.next_group = next_group, .close = close_file}, source, .index = source->opened - 1};
    file->fd = source_take_range(source, MAGIC_BYTES, &file->origin);
    if (file->fd < 0)
        return source_fail_range(source, MAGIC_BYTES, err);
    if (!read_footer(arena, file, (uint64_t)size, err)) {
        close_file(&file->base);
        return false;
    }
    *opened = &file->base;
    return true;
}

const ColumnarInput parquet_input = {.group_title = "row group", .open_file = open_file, .has_slow_pages = true};
