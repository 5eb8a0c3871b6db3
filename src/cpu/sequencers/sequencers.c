#include "cpu/sequencers/sequencers.h"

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
