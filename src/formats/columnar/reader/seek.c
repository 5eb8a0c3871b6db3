/* Finds rows for --part. Each row counts as one byte, and a part starts with a row group. */
#include "formats/columnar/reader/reader.h"

#include "batch/row_seeker.h"

#include <sys/param.h>

static bool extent(Reader *self, size_t index, Extent *rows, Error *err)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    if (!index)
        reader->group_ends = ARENA_NEW(reader->arena, RowNumbers, self->source.count);
    if ((index && !columnar_open_file(reader, index, err)) || !columnar_match_columns(reader, false, err))
        return false;
    ColumnarFile *file = reader->file->file;
    if (!file->has_index)
        return fail(err, ERROR_USAGE,
                    "--part cannot split %s, which is a stream; convert it to an .arrow or .parquet file",
                    reader->file->name);
    RowNumbers *ends = &reader->group_ends[index];
    *rows = (Extent){0};
    for (RowGroup *group; file->next_group(file, &group, err); group->close(group)) {
        if (!group)
            return true;
        *ARENA_PUSH(reader->arena, ends->items, ends->count) = rows->end += group->rows;
    }
    columnar_name_file(reader, err);
    return false;
}

static uint64_t find_cut(const Reader *self, size_t file, uint64_t offset)
{
    const uint64_t *end = ((const ColumnarReader *)self)->group_ends[file].items;
    while (offset && *end < offset)
        end++;
    return offset ? *end : 0;
}

static bool find_row(const Reader *self, size_t file, Extent within, uint64_t *offset, Error *err)
{
    (void)self, (void)file, (void)within, (void)offset, (void)err;
    return true;
}

static bool pass_rows(const Reader *self, size_t file, Extent within, uint64_t *bytes, uint64_t *rows, Error *err)
{
    (void)self, (void)file, (void)err;
    *bytes = *rows = MIN(MIN(*bytes, *rows), within.end - within.start);
    return true;
}

static bool narrow(Reader *self, RowStart first, const RowStart *end, Error *err)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    reader->first = (SourcePosition){first.file, first.offset};
    if (end)
        reader->end = (SourcePosition){end->file, end->offset};
    self->next_row = reader->rows_cached = first.row;
    return !first.file || columnar_open_file(reader, first.file, err);
}

const RowSeeker columnar_seeker = {extent, find_row, pass_rows, narrow, find_cut, NULL};
