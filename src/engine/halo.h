/* engine/halo.h: the records that one batch hands on to the next.
 *
 * A record is computed once all its neighbours have been read, so a program that looks ahead leaves the last rows of a
 * batch waiting for a later one. With one neighbour on each side:
 *
 *     read          a b c        d e          f (last)
 *     slice       [a b] c     b [c d] e    d [e f]
 *     handed on       b c           d e
 *
 * The first batch is handed the record of --before, and the record of --after is added to the last batch. A part reads
 * its neighbours like its own rows, and leaves them out of its slices.
 */
#pragma once

#include "engine/job.h"
#include "engine/row_positions.h"
#include "program/backend.h"

typedef struct {
    const Job *job;
    Buffer records;               /* the held records: those computed already, then those that wait */
    Buffer text;                  /* what the held records' Spans point into */
    size_t held;                  /* how many records are held */
    Buffer positions;             /* a position list (row_positions.h) of the records that wait */
    uint64_t rows_read;           /* row number of the next row to be read */
    uint64_t rows_computed;       /* row number of the next row to be computed */
    SourcePosition last_computed; /* where the last computed row came from */
    bool input_ended;             /* by its end, by --limit or by an error; later batches are ignored */
} Halo;

/* Close the halo even if this fails. */
MUST_CHECK bool halo_open(Halo *halo, const Job *job, Error *err);

/* Whether the halo would cost more to copy than a batch costs to compute. Such a halo gathers batches until it has as
 * many new rows as neighbours. */
bool halo_is_long(const Halo *halo);

/* A batch's `lead` that is enough unless the halo is long. */
size_t halo_lead(const Job *job);

/* How many trailing rows of a batch, with their lines, `halo_pass` may read on the host. */
size_t halo_rows_wanted(const Program *program);

/* Makes the batch's slice, and holds the records that the next batch needs. Call it for the batches in input order.
 * It applies --limit. A batch that comes with an error in `err` has only the rows before that error, and ends the
 * input. With `may_wait`, the halo may gather the batch's rows for later. False if the batch gets no slice. */
bool halo_pass(Halo *halo, Batch *batch, bool may_wait, Slice *slice, RowPositions *positions, Error *err);

void halo_close(Halo *halo);
