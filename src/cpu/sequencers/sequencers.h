/* cpu/sequencers/sequencers.h: the CPU's Sequencer for each kind of stage. They lie in the arena. */
#pragma once

#include "program/sequencer.h"

Sequencer *cpu_sequencer_open(Arena *arena, const Stage *stage);

/* One for each kind, each in a file of its own. */
Sequencer lengths_sequencer(const Stage *stage);
Sequencer window_sequencer(const Stage *stage);
Sequencer quantile_sequencer(const Stage *stage);
Sequencer pick_sequencer(const Stage *stage);
Sequencer recurrence_sequencer(const Stage *stage);

/* chunked_window.c: a quicker way for some windows. */
bool window_suits_chunks(const Stage *stage);
Sequencer chunked_window_sequencer(void);

/* Clears a group's first `results` up to the first row whose number is a multiple of `period`, and returns how many
 * those are. A part skips them, so that it groups its rows as the whole input does, and floats round alike. */
size_t sequence_skip_to_multiple(const Sequences *work, const Sequence *sequence, size_t period, void *results,
                                 size_t result_size);
