#include "batch/row_map.h"

#include <sys/param.h>

bool row_map_open(Arena *arena, Reader *reader, RowMap *map, Error *err)
{
    *map = (RowMap){reader, ARENA_NEW(arena, Extent, reader->source.count), 0};
    for (size_t file = 0; file < reader->source.count; file++) {
        Extent *extent = &map->extents[file];
        if (!reader->seeker->extent(reader, file, extent, err))
            return false;
        map->bytes += extent->end - extent->start;
    }
    return true;
}

/* A mark between two files is the end of the earlier one, so that whoever reads on meets the later one's header. */
static RowStart find_in_files(const RowMap *map, RowMark mark)
{
    const Extent *extent = map->extents;
    for (; mark.byte > extent->end - extent->start; extent++)
        mark.byte -= extent->end - extent->start;
    return (RowStart){(size_t)(extent - map->extents), extent->start + mark.byte, mark.row};
}

bool row_map_align(const RowMap *map, uint64_t *byte, uint64_t known, Error *err)
{
    RowStart at = find_in_files(map, (RowMark){.byte = *byte});
    Extent within = map->extents[at.file];
    within.end = MIN(within.end, at.offset + (known - *byte));
    *byte -= at.offset;
    bool is_found = map->reader->seeker->find_row(map->reader, at.file, within, &at.offset, err);
    *byte += at.offset;
    return is_found;
}

uint64_t row_map_find_cut(const RowMap *map, uint64_t byte)
{
    const RowSeeker *seeker = map->reader->seeker;
    RowStart at = find_in_files(map, (RowMark){.byte = byte});
    return seeker->find_cut ? byte - at.offset + seeker->find_cut(map->reader, at.file, at.offset) : byte;
}

bool row_map_walk(const RowMap *map, RowMark *mark, RowMark goal, Error *err)
{
    goal.byte = MIN(goal.byte, map->bytes);
    while (mark->byte < goal.byte && mark->row < goal.row) {
        RowStart next_byte = find_in_files(map, (RowMark){.byte = mark->byte + 1});
        Extent rest = {next_byte.offset - 1, map->extents[next_byte.file].end};
        RowMark step = {MIN(goal.byte - mark->byte, rest.end - rest.start), goal.row - mark->row};
        if (!map->reader->seeker->pass_rows(map->reader, next_byte.file, rest, &step.byte, &step.row, err))
            return false;
        *mark = (RowMark){mark->byte + step.byte, mark->row + step.row};
    }
    return true;
}

bool row_map_narrow(const RowMap *map, Reader *reader, RowMark first, RowMark end, Error *err)
{
    bool stops = end.byte != UINT64_MAX;
    RowStart until = stops ? find_in_files(map, end) : (RowStart){0};
    return reader->seeker->narrow(reader, find_in_files(map, first), stops ? &until : NULL, err);
}
