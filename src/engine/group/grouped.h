/* engine/group/grouped.h: runs a batch under --by. Steps marked * take batches in input order.
 *
 * If nothing folds:
 *     find the groups -> link or widen the rows -> swap neighbours with the store* -> run
 * If the program folds:
 *     find the groups -> link the rows -> swap neighbours with the store, and run on the carries there*
 * or
 *     find the groups -> widen the rows -> swap neighbours with the store, run, store the carries* -> restore the order
 */
#pragma once

#include "engine/carry.h"
#include "engine/group/linked_rows.h"
#include "engine/group/wide_rows.h"
#include "engine/results.h"

/* What one worker needs to run its batches under --by. It keeps its memory from batch to batch. */
typedef struct {
    CarryExchange exchange; /* hands the program the carries of the batch's groups */
    GroupStore *store;
    CarryExchange *turn; /* the pipeline's exchange; under --by it only keeps the batches in order */
    Results keys;        /* of the program that computes the keys */
    Results boundaries;  /* of the program that finds where runs start, if there is one */
    BatchGroups groups;
    WideRows wide;
    LinkedRows linked;
    size_t single_batches; /* how often the worker has considered taking a batch's rows singly */
    bool is_numbered;      /* the new keys have their ids, so the next batch may keep their groups */
    Buffer ids;            /* for each of the batch's groups, its id in the store */
    size_t id_count;       /* above all the `ids` */
    Buffer carries;        /* for each of the batch's groups, the address of its carry in the store */
    TextPool *pool;        /* held, since the results of linked rows may point into it */
    Buffer run_ends;       /* of linked rows: for each result of `runs`, the row that started the next run */
    Buffer restarted;      /* of linked rows: the carry of each row that started a run */
    Buffer last_places;    /* for each of the batch's groups, where its last earlier row came from; only for `runs` */
    Carry carry;           /* the groups' carries, with copies of their text, as the program takes them */
    Buffer states;         /* the same carries while their text is still the store's */
    Buffer member_of_row;  /* for each row, its index in `groups.members` */
    Results in_order;      /* the results of a program that folds, back in input order */
} GroupedBatch;

/* `memory` is the kind that the back end reads best, or NULL for the heap. */
void grouped_open(GroupedBatch *grouped, GroupStore *store, CarryExchange *turn, const Allocator *memory);

/* Finds the groups of the slice's rows. If a key fails, `outcome` says so, and the rows before it go on. If the
 * grouping `may_repeat`, several of the batch's groups may turn out to have the same id. */
MUST_CHECK bool grouped_find(GroupedBatch *grouped, const Slice *slice, Outcome *outcome, Error *err);

/* Gives the groups that `grouped_find` found their ids. Call it in the store's turn of `numbering`. */
MUST_CHECK bool grouped_number(GroupedBatch *grouped, Error *err);

/* Used in place of `grouped_find`: takes the groups of the first `rows` rows, and their ids, from `lender`. */
MUST_CHECK bool grouped_borrow(GroupedBatch *grouped, const GroupedBatch *lender, size_t rows, Error *err);

/* Used in place of `grouped_find` after the input. Makes one row for each of the store's groups `ids`, to end that
 * group's open run. */
MUST_CHECK bool grouped_end_runs(GroupedBatch *grouped, const uint32_t *ids, size_t count, Error *err);

/* Runs the program, into `computed`, on the rows that `grouped_find` took from `slice`. After `grouped_end_runs`,
 * `slice` is NULL. Returns the results in input order, or NULL on failure. */
Results *grouped_run(GroupedBatch *grouped, Results *computed, const Backend *backend, Batch *batch, const Slice *slice,
                     Outcome *outcome, Error *err);

/* Where the last row came from of the run whose results are in `row`. */
SourcePosition grouped_run_end(const GroupedBatch *grouped, const Batch *batch, size_t row);

void grouped_close(GroupedBatch *grouped);
