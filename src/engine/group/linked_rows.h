/* engine/group/linked_rows.h: leaves a batch's rows where they lie, and links each to the row before it in its group.
 *
 * After the rows goes a record of zeros, which a group's very first row links to. Then comes each group's last record
 * from earlier batches.
 *
 *     records    b a b c a | 0 | b a c        if c is new:
 *     previous   6 7 0 5 1
 */
#pragma once

#include "engine/group/batch_groups.h"
#include "engine/group/group_store.h"

/* Starts zeroed, and is kept from batch to batch. */
typedef struct {
    Buffer previous;  /* a uint32_t for each row: the index of the record that it links to */
    Buffer firsts;    /* a uint32_t for each new group: its first row in the batch */
    Buffer lasts;     /* a uint32_t for each group: its last row in the batch, or a larger index if it has none */
    uint8_t *records; /* the rows', and then the earlier ones */
    Buffer copy;      /* the memory of `records`, if the rows had to move */
} LinkedRows;

/* Links the rows, whose records are `records`, and makes room for the earlier ones. It needs no turn. */
MUST_CHECK bool linked_rows_link(LinkedRows *rows, const Grouping *grouping, const BatchGroups *groups, Batch *batch,
                                 const uint8_t *records, Error *err);

/* Swaps with the store each group's last earlier record for its last record in the batch. Call it in the batch's turn.
 * `carries` has the carry of each of the batch's groups. If the grouping ends runs, this also sets
 * `last_places` to where each group's last earlier row came from. */
MUST_CHECK bool linked_rows_exchange(LinkedRows *rows, const BatchGroups *groups, const GroupStore *store,
                                     uint8_t *const *carries, Batch *batch, RowPlace *last_places, Error *err);

void linked_rows_free(LinkedRows *rows);
