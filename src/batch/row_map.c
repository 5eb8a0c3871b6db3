#include "batch/row_map.h"

#include "formats/binary/reader.h"
#include "formats/csv/chunks/seek.h"

#include <sys/param.h>

bool row_map_open(Arena *arena, Reader *reader, RowMap *map, Error *err)
{
    *map = (RowMap){reader, ARENA_NEW(arena, Extent, reader->source.count), 0};
    for (size_t file = 0; file < reader->source.count; file++) {
        Extent *extent = &map->extents[file];
        if (reader->is_text ? !csv_reader_extent((CsvReader *)reader, file, extent, err)
                            : !binary_reader_extent((BinaryReader *)reader, file, extent, err))
            return false;
        map->bytes += extent->end - extent->start;
    }
    return true;
}

typedef struct {
    size_t file;
    uint64_t offset;
} FileOffset;

/* Between two files, it is the end of the first: whoever goes on from there meets the second's header. */
static FileOffset file_offset_of(const RowMap *map, uint64_t byte)
{
    const Extent *extent = map->extents;
    for (; byte > extent->end - extent->start; extent++)
        byte -= extent->end - extent->start;
    return (FileOffset){(size_t)(extent - map->extents), extent->start + byte};
}

bool row_map_align(const RowMap *map, uint64_t *byte, uint64_t known, Error *err)
{
    if (!map->reader->is_text) {
        *byte = roundup(*byte, map->reader->stride);
        return true;
    }
    FileOffset at = file_offset_of(map, *byte);
    Extent within = map->extents[at.file];
    within.end = MIN(within.end, at.offset + (known - *byte));
    *byte -= at.offset;
    bool is_found = csv_find_row((const CsvReader *)map->reader, at.file, within, &at.offset, err);
    *byte += at.offset;
    return is_found;
}

bool row_map_walk(const RowMap *map, RowMark *mark, RowMark goal, Error *err)
{
    const Reader *reader = map->reader;
    goal.byte = MIN(goal.byte, map->bytes);
    while (mark->byte < goal.byte && mark->row < goal.row) {
        FileOffset at = file_offset_of(map, mark->byte + 1);
        Extent rest = {at.offset - 1, map->extents[at.file].end};
        RowMark step = {MIN(goal.byte - mark->byte, rest.end - rest.start), goal.row - mark->row};
        if (!reader->is_text) {
            step.row = MIN(step.row, howmany(step.byte, reader->stride));
            step.byte = step.row * reader->stride;
        } else if (!csv_pass_rows((const CsvReader *)reader, at.file, rest, &step.byte, &step.row, err)) {
            return false;
        }
        *mark = (RowMark){mark->byte + step.byte, mark->row + step.row};
    }
    return true;
}

bool row_map_narrow(const RowMap *map, Reader *reader, RowMark first, RowMark end, Error *err)
{
    FileOffset from = file_offset_of(map, first.byte);
    bool stops = end.byte != UINT64_MAX;
    if (!reader->is_text) {
        reader->limits.limit = stops ? end.row : reader->limits.limit;
        return binary_reader_resume((BinaryReader *)reader, from.file, from.offset, first.row, err);
    }
    if (!csv_reader_resume((CsvReader *)reader, &from.file, &from.offset, err))
        return false;
    if (stops) {
        FileOffset until = end.byte == first.byte ? from : file_offset_of(map, end.byte);
        source_end_at(&reader->source, until.file, until.offset);
    }
    return true;
}
