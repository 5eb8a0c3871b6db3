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
