/* batch/repeated_hours.h: decides which of its two instants a local time means, in the hour that a zone's clocks
 * repeat.
 *
 * A reader stores the earlier instant, and marks the times in that hour and the hour before. The batches then come here
 * in input order. A time moves to the later instant once its column, within its group, has stepped back in the hour, or
 * has repeated after a step of an hour. A time before the hour starts the column afresh.
 *
 *     01:30  02:00  02:30  02:00  02:30  03:00          01:00  02:00  02:00  03:00
 *            early  early  late   late                         early  late
 *
 * An "hour" is as long as the clocks go back: 30 minutes on Lord Howe Island.
 */
#pragma once

#include "batch/reader.h"
#include "schema/name_list.h"

/* Under --by: tells which group each record is in. */
typedef struct GroupFinder GroupFinder;
struct GroupFinder {
    /* Sets `*groups` to a number for each of the batch's rows. A group keeps its number from batch to batch, and the
     * numbers are dense. `first_row` is the number of the batch's first record. */
    bool (*find)(GroupFinder *self, const Batch *batch, uint64_t first_row, const uint32_t **groups, Error *err);
    void (*close)(GroupFinder *self);
};

typedef struct ColumnHours ColumnHours;

struct RepeatedHours {
    const Reader *reader;
    GroupFinder *groups;                 /* owned; NULL if all rows are one group */
    uint64_t first_counted, end_counted; /* the rows that the notes are about, by --part and --limit */
    uint64_t moved;                      /* times so far that became the later instant */
    bool lacks_earlier_rows;             /* `repeated_hours_resolve` failed because reading began within the hour */
    ColumnHours *columns;                /* one for each of the reader's `local_times` */
};

/* For a reader that has all its slots. NULL if none of them is a local time. `starts_midway` says that the reader
 * leaves out the first rows of the input. */
RepeatedHours *repeated_hours_make(Arena *arena, const Reader *reader, bool starts_midway);

/* Moves the times of a decoded batch, whose first record has the number `first_row`. Batches must come in input order.
 * After a failure, `batch->rows` counts the rows before it. */
bool repeated_hours_resolve(RepeatedHours *hours, Batch *batch, uint64_t first_row, Error *err);

/* Adds a line for each column that had such times, in `reader` or in any reader that it joins. */
void repeated_hours_add_notes(Arena *arena, const Reader *reader, NameList *notes);

/* `hours` may be NULL. */
void repeated_hours_free(RepeatedHours *hours);
