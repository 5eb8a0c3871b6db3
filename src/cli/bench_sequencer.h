/* cli/bench_sequencer.h: a pass that is not a program, on one slice of generated records: run, checked and timed. */
#pragma once

#include "cli/bench_trial.h"
#include "engine/stages/sequences.h"

/* Fills the pass's columns for all `rows` rows, fails unless the CPU gives the same, and then times `repeats` more
 * runs. `on_gpu` says whether the sequencer is the CUDA back end's. */
MUST_CHECK bool sequencer_trial(Arena *arena, Sequencer *sequencer, bool on_gpu, Columns *columns, const Pass *pass,
                                size_t rows, size_t repeats, Timings *timings, Error *err);
