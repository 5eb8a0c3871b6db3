/* cpu/sequencers/sequencers.h: the CPU's Sequencer for each kind of stage. They lie in the arena. */
#pragma once

#include "base/cache_line.h"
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

/* decimal_window.c: another. */
bool window_suits_decimals(const Stage *stage);
Sequencer decimal_window_sequencer(void);

/* run_quantile.c: a quicker way for a quantile that `is_of_runs`. */
Sequencer run_quantile_sequencer(void);

/* With many groups, what each keeps has left the cache since its last batch. So a loop over the sequences takes each
 * from this function, which fetches a later one's state. */
static inline Sequence *sequence_walk(const Sequences *work, size_t index)
{
    if (index + MISSES_AHEAD < work->count)
        __builtin_prefetch(work->items[index + MISSES_AHEAD].state, 1);
    return &work->items[index];
}

/* While the sequence at `index` is computed, fetch the memory that this one's state points to. */
static inline const Sequence *sequence_ahead(const Sequences *work, size_t index)
{
    enum { AHEAD = 2 };
    return &work->items[index + AHEAD < work->count ? index + AHEAD : index];
}

/* Clears a group's first `results` up to the first row whose number is a multiple of `period`, and returns how many
 * those are. A part skips them, so that it groups its rows as the whole input does, and floats round alike. */
size_t sequence_skip_to_multiple(const Sequences *work, const Sequence *sequence, size_t period, void *results,
                                 size_t result_size);
