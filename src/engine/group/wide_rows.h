/* engine/group/wide_rows.h: a batch's rows, each with its neighbours beside it, as grouping.h lays them out. */
#pragma once

#include "engine/group/batch_groups.h"
#include "engine/group/group_store.h"

/* Starts zeroed but for the first two, and is kept from batch to batch. */
typedef struct {
    const Grouping *grouping;
    const BatchGroups *groups; /* with gaps, the rows are in the order of its members; else in that of the input */
    Buffer words;
    size_t count;
    Buffer sources; /* scratch */
} WideRows;

/* Fills in the rows' own words, and the neighbours that are in the batch. With no `records`, the rows are zeros. */
MUST_CHECK bool wide_rows_fill(WideRows *rows, const uint8_t *records, uint64_t first_row, Error *err);

/* The rest are for the batch's turn at the ledger. `ids` has the ledger's number for each group of the census. */

/* Fills in the neighbours from earlier batches, and adds their text to `text`. */
MUST_CHECK bool wide_rows_load_neighbours(WideRows *rows, const GroupStore *store, const uint32_t *ids, Buffer *text,
                                          Error *err);

/* Fills in the run numbers, given a flag for each row that starts a run. */
void wide_rows_number_runs(WideRows *rows, const BOOL *starts_run);

MUST_CHECK bool wide_rows_save_neighbours(const WideRows *rows, const GroupStore *store, const uint32_t *ids,
                                          const uint8_t *text, Error *err);

void wide_rows_free(WideRows *rows);
