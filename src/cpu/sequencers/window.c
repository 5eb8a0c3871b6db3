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

/* With many groups, each group's stacks have left the cache since its last batch. Fetches what `rows` rows will touch.
 * GCC drops the calls of a function that only prefetches, unless the function is inlined.
 */
ALWAYS_INLINE void prefetch_stacks(const Stacks *stacks, size_t state_size, size_t rows)
{
    enum { CACHE_LINE = 64, MOST_BYTES = 1024, MOST_FLIPPED_BYTES = 4096 };
    if (stacks->length <= stacks->back.count || !stacks->back.states)
        return;
    const char *suffixes = (const char *)stacks->front.states + stacks_start(stacks) * state_size,
               *pushed = (const char *)stacks->back.states + stacks->back.count * state_size;
    for (size_t at = 0; at < MIN(rows * state_size, MOST_BYTES); at += CACHE_LINE) {
        __builtin_prefetch(suffixes + at);
        __builtin_prefetch(pushed + at, 1);
    }
    bool may_flip = stacks->length - stacks->back.count <= rows; /* a flip reads the back stack from its end */
    for (size_t at = CACHE_LINE; may_flip && at <= MIN(stacks->back.count * state_size, MOST_FLIPPED_BYTES);
         at += CACHE_LINE)
        __builtin_prefetch(pushed - at, 1);
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    const Fold *fold = stage->fold;
    size_t value_size = type_size(fold->operand), result_size = type_size(fold->result);
    WindowLoop *quick = machine_has_vectors() ? number_window_loop(fold) : NULL,
               *loop = quick ? quick : loops[fold - folds];
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        U8 *results = (U8 *)work->outputs[0] + sequence->first * result_size;
        size_t skipped = 0; /* the stacks flip after every `rows` + 1 rows */
        if (stage->rows && !((Stacks *)sequence->state)->length)
            skipped = sequence_skip_to_multiple(work, sequence, stage->rows + 1, results, result_size);
        Slide slide = {(const U8 *)work->inputs[0] + (sequence->first + skipped) * value_size,
                       sequence_lengths(stage, work, sequence, 1), results + skipped * result_size,
                       sequence->count - skipped, stage->rows};
        if (sequence + 1 < work->items + work->count)
            prefetch_stacks(sequence[1].state, fold->state_size, sequence[1].count);
        if (!loop(sequence->state, slide))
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
    return (Sequencer){run, sizeof(Stacks) + roundup(stage->fold->state_size, sizeof(U64)), .free_state = free_stacks};
}
