/* STAGE_WINDOW: any fold over each row's window. A group's state is its Stacks, and then their back stack's total. */
#include "cpu/machine.h"
#include "cpu/sequencers/sequencers.h"
#include "cpu/sequencers/window_loop.h"
#include "kernels/value/folds.h"

#define WINDOWS_OF(op, R, T, State, lift, combine, finish) DEFINE_WINDOWS(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) windows_##op##_##T,

FOR_EACH_FOLD(WINDOWS_OF)

/* In the order of `folds`. */
static WindowLoop *const loops[] = {FOR_EACH_FOLD(ENTRY)};

WindowLoop *window_loop(const Fold *fold)
{
    WindowLoop *quick = machine_has_vectors() ? number_window_loop(fold) : NULL;
    return quick ? quick : loops[fold - folds];
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    WindowLoop *loop = window_loop(stage->fold);
    for (size_t index = 0; index < work->count; index++) {
        const Sequence *sequence = sequence_walk(work, index);
        const Sequence *later = sequence_ahead(work, index);
        stacks_prefetch(later->state, stage->fold->state_size, later->count);
        if (!loop(sequence->state, window_slide_of(stage, work, sequence, !((Stacks *)sequence->state)->length)))
            return fail_no_memory(err);
    }
    return true;
}

static void free_stacks(void *state)
{
    stacks_free(state);
}

Sequencer window_sequencer(const Stage *stage)
{
    if (window_suits_chunks(stage))
        return chunked_window_sequencer();
    if (window_suits_decimals(stage))
        return decimal_window_sequencer();
    return (Sequencer){run, sizeof(Stacks) + roundup(stage->fold->state_size, sizeof(U64)), .free_state = free_stacks};
}
