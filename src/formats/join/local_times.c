#include "formats/join/local_times.h"

#include "formats/join/row_values.h"

static bool find_groups(GroupFinder *finder, const Batch *batch, uint64_t first_row, const uint32_t **groups,
                        Error *err)
{
    (void)batch, (void)first_row;
    PieceHours *hours = (PieceHours *)finder;
    bool ok = number_groups(&hours->groups, hours->piece, &hours->group_ids, err);
    *groups = (const uint32_t *)hours->group_ids.data;
    return ok;
}

static void close_finder(GroupFinder *finder)
{
    PieceHours *hours = (PieceHours *)finder;
    key_table_free(&hours->groups);
    buffer_free(&hours->group_ids);
}

void piece_hours_open(Arena *arena, PieceHours *hours, const Feed *feed)
{
    const RowValues *values = feed->context;
    RepeatedHours *repeated = feed->reader->repeated_hours = repeated_hours_make(arena, feed->reader, false);
    hours->finder = (GroupFinder){find_groups, close_finder};
    if (repeated && values->keys[KEY_OF_GROUP].count)
        repeated->groups = &hours->finder;
}

void piece_hours_resolve(PieceHours *hours, const Feed *feed, Piece *piece)
{
    RepeatedHours *repeated = feed->reader->repeated_hours;
    if (!repeated)
        return;
    uint64_t moved = repeated->moved;
    hours->piece = piece;
    repeated_hours_resolve(repeated, &piece->batch, hours->rows, &piece->error);
    hours->rows += piece->batch.rows;
    if (repeated->moved != moved && !feed->prepare(feed->context, piece, &piece->error))
        piece->batch.rows = 0;
}
