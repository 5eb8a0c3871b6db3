/* cli/bench_sequencer.h: a pass that is not a program, on one slice of generated records: run, checked and timed. */
#pragma once

#include "cli/bench_trial.h"
#include "engine/stages/sequences.h"

typedef struct {
    Sequencer *sequencer;
    bool on_gpu; /* the sequencer is the CUDA back end's */
    Columns *columns;
    const Pass *pass;
    RowRange rows;

    SequenceBatch batch;
    Buffer expected;     /* the CPU's first column; later, where the timed copy goes */
    double trip_seconds; /* on a GPU: from columns in the host's memory to results there */
} SequencerTrial;

/* On a GPU, fills the pass's columns, and fails unless the CPU gives the same. Close the trial even then. */
MUST_CHECK bool sequencer_trial_start(Arena *arena, SequencerTrial *trial, Error *err);

/* Times `repeats` runs of a trial that has been started. The pass's columns are then filled. */
MUST_CHECK bool sequencer_trial_time(Arena *arena, SequencerTrial *trial, size_t repeats, Timings *timings, Error *err);

void sequencer_trial_close(SequencerTrial *trial);
