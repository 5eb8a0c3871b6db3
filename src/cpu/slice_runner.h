/* cpu/slice_runner.h: runs a program over a slice, tile by tile. */
#pragma once

#include "cpu/evaluator.h"

typedef struct {
    Evaluator evaluator;
    Buffer cuts;        /* for Tile's `cuts` */
    Buffer arrivals;    /* for Tile's `arrivals` */
    Buffer states;      /* the folds' states as the forward pass goes along */
    Buffer carry_out;   /* the states after the slice's last row */
    Buffer tile_states; /* the states of one tile, in the backward pass */
} SliceRunner;

/* Close the runner even if this fails. */
MUST_CHECK bool slice_runner_open(SliceRunner *runner, const Program *program, InstructionSet set, Error *err);

/* Has the contract of a Runner's `run`, in program/backend.h. */
MUST_CHECK bool run_slice(SliceRunner *runner, const Slice *slice, CarryExchange *exchange, void *const *outputs,
                          Outcome *outcome, Error *err);

void slice_runner_close(SliceRunner *runner);
