/* cpu/sweep.h: runs a program over a slice, tile by tile. */
#pragma once

#include "cpu/evaluator.h"

typedef struct {
    Evaluator evaluator;
    Buffer cuts;      /* for Tile's `cuts` */
    Buffer states;    /* the folds' states as the forward pass goes along */
    Buffer handed_on; /* the states after the slice's last row */
    Buffer part;      /* the states of one tile, in the backward pass */
} Sweep;

/* Close the runner even if this fails. */
MUST_CHECK bool sweep_open(Sweep *sweep, const Program *program, InstructionSet set, Error *err);

/* Has the contract of a Runner's `run`, in program/backend.h. */
MUST_CHECK bool sweep_run(Sweep *sweep, const Slice *slice, CarryExchange *exchange, void *const *outputs,
                          Outcome *outcome, Error *err);

void sweep_close(Sweep *sweep);
