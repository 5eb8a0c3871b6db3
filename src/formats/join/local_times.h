/* formats/join/local_times.h: under --tz, decides the repeated hours of an input before its rows are joined by time. */
#pragma once

#include "batch/key_table.h"
#include "batch/repeated_hours.h"
#include "formats/join/feed.h"

/* Starts zeroed, and stays so if the input has no local time. */
typedef struct {
    GroupFinder finder;
    const Piece *piece; /* the one that is being decided */
    KeyTable groups;
    Buffer group_ids;
    uint64_t rows; /* of the pieces before it */
} PieceHours;

/* Sets the `repeated_hours` of the feed's reader, which must have all its slots. The feed must gather RowValues. */
void piece_hours_open(Arena *arena, PieceHours *hours, const Feed *feed);

/* Takes each piece of the feed, in order. A failure becomes the piece's error. */
void piece_hours_resolve(PieceHours *hours, const Feed *feed, Piece *piece);
