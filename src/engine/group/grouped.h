/* engine/group/grouped.h: runs a batch under --by. Steps marked * take batches in input order.
 *
 *     keys -> census -> link or widen the rows -> recall and remember* -> run                  if nothing folds
 *     keys -> census -> widen the rows -> recall, remember, run and keep the states* -> put back in order
 */
#pragma once

#include "engine/carry.h"
#include "engine/group/linked_rows.h"
#include "engine/group/wide_rows.h"
#include "engine/results.h"

/* One worker's, kept from batch to batch. */
typedef struct {
    CarryExchange exchange; /* hands the program the states of the batch's groups */
    GroupStore *store;
    CarryExchange *turn; /* the pipeline's, which here only keeps the batches in order */
    Results keys, boundaries;
    BatchGroups groups;
    WideRows wide;
    LinkedRows linked;
    Buffer new_keys;       /* of the groups that the census has not kept */
    bool is_numbered;      /* they have been looked up in the ledger, so they may be kept */
    Buffer ids;            /* for each group of the census, its number in the ledger */
    Buffer last_positions; /* likewise, if runs are written: of its last row before the batch */
    Carry carry;
    Buffer states, member_of_row;
    Results in_order;
} GroupedBatch;

void grouped_open(GroupedBatch *grouped, GroupStore *store, CarryExchange *turn, const Allocator *memory);

/* Finds the groups of the slice's rows. If a key fails, `outcome` says so, and the rows before it go on. */
MUST_CHECK bool grouped_find(GroupedBatch *grouped, const Slice *slice, Outcome *outcome, Error *err);

/* Instead of that, after the input: a row to end the open run of each of the ledger's `ids`. */
MUST_CHECK bool grouped_end_runs(GroupedBatch *grouped, const uint32_t *ids, size_t count, Error *err);

/* Runs the program on those rows, which are the `batch`'s from `slice` on, or none of its if that is NULL. Returns
 * their results, or NULL on failure. */
Results *grouped_run(GroupedBatch *grouped, Results *computed, const Backend *backend, Batch *batch, const Slice *slice,
                     Outcome *outcome, Error *err);

/* The place of the last row of the run that `row` ends. */
SourcePosition grouped_run_end(const GroupedBatch *grouped, const Batch *batch, size_t row);

void grouped_close(GroupedBatch *grouped);
