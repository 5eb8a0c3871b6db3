#include "cpu/sequencers/sequencers.h"

#include <sys/param.h>

static Sequencer (*const makers[STAGE_KIND_COUNT])(const Stage *stage) = {
    [STAGE_LENGTHS] = lengths_sequencer,       [STAGE_WINDOW] = window_sequencer,
    [STAGE_QUANTILE] = quantile_sequencer,     [STAGE_PICK] = pick_sequencer,
    [STAGE_RECURRENCE] = recurrence_sequencer,
};

Sequencer *cpu_sequencer_open(Arena *arena, const Stage *stage)
{
    Sequencer *sequencer = ARENA_NEW(arena, Sequencer, 1);
    *sequencer = makers[stage->kind](stage);
    sequencer->stage = stage;
    return sequencer;
}

size_t sequence_skip_to_multiple(const Sequences *work, const Sequence *sequence, size_t period, void *results,
                                 size_t result_size)
{
    size_t skipped = MIN(roundup(work->first_row, period) - work->first_row, sequence->count);
    memset(results, 0, skipped * result_size);
    return skipped;
}
