/* STAGE_WINDOW: any fold over each row's window. A group's state is its Stacks, and then their back stack's total. */
#include "cpu/sequencers/sequencers.h"
#include "cpu/sequencers/two_stacks.h"
#include "kernels/value/folds.h"

/* One sequence's arguments. */
typedef struct {
    const void *values;
    const U32 *lengths; /* NULL if windows have `rows` rows */
    void *results;
    size_t count, rows;
} Slide;

/* clang-format off */
#define DEFINE_WINDOWS(name, kind, R, T, State) \
    DEFINE_SLIDE(name, State) \
    \
    /* Takes the rows from `row` up to `end`, whose windows all start in the front stack, at consecutive `suffixes`. */ \
    ALWAYS_INLINE State glide_##name(Slide slide, size_t row, size_t end, const State *suffixes, State *pushed, \
                                     State total) \
    { \
        for (; row < end; row++) { \
            State own = *pushed++ = LIFT_##name(((const T *)slide.values)[row], 1); \
            total = COMBINE_##name(total, own); \
            ((R *)slide.results)[row] = FINISH_##name(COMBINE_##name(*suffixes++, total)); \
        } \
        return total; \
    } \
    \
    static bool windows_##name(Stacks *kept, Slide slide) \
    { \
        if (!fold_slides(kind)) \
            abort(); \
        Stacks stacks = *kept; \
        State *const kept_total = (State *)(kept + 1), total = *kept_total; \
        size_t row = 0; \
        while (row < slide.count && stacks_make_room(&stacks, sizeof(State), slide.rows)) { \
            size_t length = slide.lengths ? slide.lengths[row] : MIN(stacks.length + 1, slide.rows); \
            State own = LIFT_##name(((const T *)slide.values)[row], 1); \
            ((R *)slide.results)[row++] = FINISH_##name(slide_##name(&stacks, &total, own, length)); \
            const Stack back = stacks.back; \
            if (slide.lengths || !back.count || length == back.count) \
                continue; \
            size_t more = MIN(MIN(length - 1, back.capacity) - back.count, slide.count - row); \
            total = glide_##name(slide, row, row + more, (State *)stacks.front.states + stacks_start(&stacks) + 1, \
                                 (State *)back.states + back.count, total); \
            row += more; \
            stacks.back.count += (U32)more; \
        } \
        *kept = stacks; \
        *kept_total = total; \
        return row == slide.count; \
    }
/* clang-format on */

#define WINDOWS_OF(op, R, T, State, lift, combine, finish) DEFINE_WINDOWS(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) windows_##op##_##T,

FOR_EACH_FOLD(WINDOWS_OF)

/* In the order of `folds`. Each is false if memory ran out. */
static bool (*const slides[])(Stacks *stacks, Slide slide) = {FOR_EACH_FOLD(ENTRY)};

/* With many groups, each group's stacks have left the cache since its last batch. Fetches what `rows` rows will touch.
 */
static void prefetch_stacks(const Stacks *stacks, size_t state_size, size_t rows)
{
    enum { CACHE_LINE = 64, MOST_BYTES = 1024 };
    if (stacks->length <= stacks->back.count || !stacks->back.states)
        return;
    const char *suffixes = (const char *)stacks->front.states + stacks_start(stacks) * state_size,
               *pushed = (const char *)stacks->back.states + stacks->back.count * state_size;
    for (size_t at = 0; at < MIN(rows * state_size, MOST_BYTES); at += CACHE_LINE) {
        __builtin_prefetch(suffixes + at);
        __builtin_prefetch(pushed + at, 1);
    }
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    const Fold *fold = stage->fold;
    size_t value_size = type_size(fold->operand), result_size = type_size(fold->result);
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
        if (!slides[fold - folds](sequence->state, slide))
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
