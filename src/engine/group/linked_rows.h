/* engine/group/linked_rows.h: a batch's rows where they lie, each linked to the one before it in its group. After them
 * go a record of zeros, for a row that has none, and then each group's last record from earlier batches.
 *
 *     records    b a b c a | 0 | b a c        if c is new:
 *     previous   6 7 0 5 1
 */
#pragma once

#include "engine/group/batch_groups.h"
#include "engine/group/group_store.h"

/* Starts zeroed, and is kept from batch to batch. */
typedef struct {
    Buffer previous;      /* a uint32_t for each row */
    Buffer firsts, lasts; /* and these for each group */
    Buffer block;
} LinkedRows;

MUST_CHECK bool linked_rows_link(LinkedRows *rows, const Grouping *grouping, const BatchGroups *groups, Batch *batch,
                                 Error *err);

/* In the batch's turn: takes the groups' last records from the ledger, and leaves it those of the batch. `ids` has
 * the ledger's number for each group of the census. */
MUST_CHECK bool linked_rows_exchange(LinkedRows *rows, const BatchGroups *groups, const GroupStore *store,
                                     const uint32_t *ids, Batch *batch, Error *err);

void linked_rows_free(LinkedRows *rows);
