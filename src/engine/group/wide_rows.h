/* engine/group/wide_rows.h: a batch's rows, each with its neighbours beside it, as grouping.h lays them out. */
#pragma once

#include "engine/group/batch_groups.h"
#include "engine/group/group_store.h"

/* Starts zeroed but for `grouping` and `groups`, and is kept from batch to batch. */
typedef struct {
    const Grouping *grouping;
    const BatchGroups *groups; /* if it has gaps, the rows are in the order of its members; else in input order */
    Buffer words;              /* the rows, of `grouping->row_words` each */
    size_t count;              /* rows, with those that resume a carry */
    Buffer sources;            /* scratch: for each neighbour and row, the row to copy the block from */
} WideRows;

/* Fills in the rows' own words, and the neighbours that are in the batch. With no `records`, the rows are zeros. */
MUST_CHECK bool wide_rows_fill(WideRows *rows, const uint8_t *records, uint64_t first_row, Error *err);

/* Fills in the neighbours that were in earlier batches, and appends their text to `text`. Call it in the batch's turn.
 * `carries` has the carry of each of the batch's groups. */
MUST_CHECK bool wide_rows_load_neighbours(WideRows *rows, const GroupStore *store, uint8_t *const *carries,
                                          Buffer *text, Error *err);

/* Fills in the run numbers, given a flag for each row that starts a run. The neighbours must be loaded. */
void wide_rows_number_runs(WideRows *rows, const BOOL *starts_run);

/* Stores the blocks that later batches will look back at. Call it last in the batch's turn. */
MUST_CHECK bool wide_rows_save_neighbours(const WideRows *rows, const GroupStore *store, uint8_t *const *carries,
                                          const uint8_t *text, Error *err);

void wide_rows_free(WideRows *rows);
