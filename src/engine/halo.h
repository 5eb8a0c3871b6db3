/* engine/halo.h: the records that one batch hands on to the next.
 *
 * A record is computed once all its neighbours have been read, so a program that looks ahead leaves the last rows of a
 * batch waiting for a later one. With one neighbour on each side:
 *
 *     read          a b c        d e          f (last)
 *     slice       [a b] c     b [c d] e    d [e f]
 *     handed on       b c           d e
 *
 * --before is what the first batch is handed, and --after is added to the last. A part's neighbours are read like its
 * own rows, and left out of its slices.
 */
#pragma once

#include "engine/job.h"
#include "engine/row_positions.h"
#include "program/backend.h"

typedef struct {
    const Job *job;
    Buffer records, text;
    size_t held;
    Buffer positions; /* of the held records that still wait to be computed */
    uint64_t rows_read, rows_computed;
    SourcePosition last_computed;
    bool input_ended;
} Halo;

/* Close it even if this fails. */
MUST_CHECK bool halo_open(Halo *halo, const Job *job, Error *err);

/* A long halo would cost more to copy than a batch costs to compute. So batches are gathered in it, until they are as
 * long as it is. */
bool halo_is_long(const Halo *halo);

/* How many rows at the end of a batch, with their lines, are enough for all that is done here. */
size_t halo_rows_wanted(const Program *program);

/* Takes the batches in input order, and applies the limit. One that comes with an error has the rows before it, and
 * ends the input. With `may_wait`, its rows need not come out yet. False if it gets no slice. */
bool halo_pass(Halo *halo, Batch *batch, bool may_wait, Slice *slice, RowPositions *positions, Error *err);

void halo_close(Halo *halo);
