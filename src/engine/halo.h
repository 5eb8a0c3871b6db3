/* engine/halo.h: the records that one batch hands on to the next.
 *
 * A record is computed once all its neighbours have been read, so a program that looks ahead leaves the last rows of a
 * batch waiting for a later one. With one neighbour on each side:
 *
 *     read          a b c        d e          f (last)
 *     window       [a b] c     b [c d] e    d [e f]
 *     handed on       b c           d e
 *
 * --before is what the first batch is handed, and --after is added to the last.
 */
#pragma once

#include "engine/job.h"
#include "program/backend.h"

typedef struct {
    const Job *job;
    Buffer records, text;
    size_t held;
    Buffer places; /* of the held records that still wait to be computed */
    uint64_t rows_read, rows_computed;
} Halo;

/* Where a window's rows came from. */
typedef struct {
    Buffer held;    /* those that are not the batch's own */
    size_t dropped; /* from its start, as the neighbours of a part */
} Places;

/* Close it even if this fails. */
MUST_CHECK bool halo_open(Halo *halo, const Job *job, Error *err);

/* A long halo would cost more to copy than a batch costs to compute. So batches are gathered in it, until they are as
 * long as it is. These say whether it ever does that, and whether it would with `batch`. */
bool halo_is_long(const Halo *halo);
bool halo_wants_more(const Halo *halo, const Batch *batch);

/* How many rows at the end of a batch, with their lines, are enough for all that is done here. */
size_t halo_rows_wanted(const Program *program);

/* Batches come to these two in input order. This one keeps all the batch's rows waiting. */
MUST_CHECK bool halo_gather(Halo *halo, const Batch *batch, Error *err);

/* Puts the held records before the batch's own, and holds what the next batch needs. `places` is for `halo_place`. */
MUST_CHECK bool halo_pass(Halo *halo, Batch *batch, Window *window, Places *places, Error *err);

/* Where row `row` of the batch's window came from. */
Place halo_place(const Places *places, const Batch *batch, uint64_t row);

void halo_close(Halo *halo);
