/* engine/stages/sequences.h: runs a pass that has a Sequencer. Under --by, and for arrays, the inputs are first put in
 * order of group and element, and the columns are put back afterwards.
 *
 *     rows       a0 b0 a1 b1 a2
 *     sorted     a0 a1 a2 | b0 b1
 */
#pragma once

#include "engine/group/batch_groups.h"
#include "engine/stages/columns.h"
#include "program/sequencer.h"

/* The groups of a range of rows. */
typedef struct {
    const BatchGroups *groups; /* NULL without --by */
    const uint32_t *ids;       /* for each of the groups, the index of its states */
    size_t id_count;           /* above all the ids */
} RowGroups;

/* One worker's memory for sequences. Starts zeroed, and serves every pass. */
typedef struct {
    Sequences work;
    Buffer items;             /* the memory of `work.items` */
    Buffer slots;             /* a size_t for each sequence: the index of its state */
    Buffer ends;              /* under --by, a uint32_t for each group: where its rows end once sorted */
    Buffer places;            /* under --by, a uint32_t for each row: where it goes; empty it for each batch */
    Buffer element_places;    /* the same for each element of a row of arrays */
    const uint32_t *place_of; /* whichever of those two the pass uses; NULL if nothing is sorted */
    Buffer sorted;            /* the inputs and the outputs, in that order */
    Buffer pointers;          /* the memory of `work.inputs` and `work.outputs` */
} SequenceBatch;

/* Where a pass failed. */
typedef struct {
    const CheckMessage *message; /* NULL if the pass did not fail */
    size_t row, element;         /* the row counts from the start of the range */
} PassFailure;

/* Sets up the work for `rows`, which must not be empty. It needs no turn. */
MUST_CHECK bool sequences_gather(SequenceBatch *batch, const Columns *columns, const Pass *pass, RowRange rows,
                                 RowGroups groups, Error *err);

/* Runs the sequencer. Call it in the batch's turn. `states` has what the sequencer keeps for each group, and grows with
 * them. */
MUST_CHECK bool sequences_run(SequenceBatch *batch, Sequencer *sequencer, RowGroups groups, Buffer *states, Error *err);

bool sequences_have_failed(const SequenceBatch *batch);

/* Puts the results in the pass's columns, and finds the first failure in input order. */
PassFailure sequences_scatter(const SequenceBatch *batch, const Columns *columns, const Pass *pass, RowRange rows);

void sequences_free_states(const Sequencer *sequencer, Buffer *states);

void sequence_batch_free(SequenceBatch *batch);
