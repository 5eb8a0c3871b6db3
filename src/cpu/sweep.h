/* cpu/sweep.h: takes an evaluator through a slice, tile by tile. */
#pragma once

#include "cpu/evaluator.h"

typedef struct {
    Evaluator evaluator;
    Buffer cuts;
    Buffer states, handed_on, part; /* each has room for the program's carry */
} Sweep;

/* Close it even if this fails. */
MUST_CHECK bool sweep_open(Sweep *sweep, const Program *program, InstructionSet set, Error *err);

/* As a Runner's `run`. */
MUST_CHECK bool sweep_run(Sweep *sweep, const Slice *slice, CarryExchange *exchange, void *const *outputs,
                          Outcome *outcome, Error *err);

void sweep_close(Sweep *sweep);
