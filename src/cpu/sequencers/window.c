/* STAGE_WINDOW: a fold over each row's window, by two stacks. New rows go on the back stack, whose total is kept. The
 * front stack has, for each older row, the fold from that row to the stack's end. A window is then one combine:
 *
 *     values    5 1 4 | 2 3       the window of the last 4 rows is 5 + 5
 *     front    10 5 4 |
 *     back            | 2 3       total 5
 *
 * When a window starts within the back stack, that stack is folded backwards and becomes the front. So a row costs
 * three combines at any width. Nothing is ever subtracted, so a value that has left the window leaves no trace.
 */
#include "base/inline.h"
#include "cpu/sequencers/sequencers.h"
#include "kernels/value/folds.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    void *states;
    U32 count, capacity;
} Stack;

/* A group's state. After it comes the fold's state over the back stack. */
typedef struct {
    Stack front, back;
    U64 length; /* of the latest row's window */

} Stacks;

/* One sequence's arguments. */
typedef struct {
    const void *values;
    const U32 *lengths; /* NULL if windows have `rows` rows */
    void *results;
    size_t count, rows;
} Slide;

/* The stack with more room; as it was if there is no memory. It never holds more than one row beyond a window. */
static Stack grown(Stack stack, size_t state_size, size_t rows)
{
    size_t capacity = MIN(2 * (size_t)stack.capacity + 4, (rows ? rows : MAX_WINDOW_ROWS) + 1);
    void *states = reallocarray(stack.states, capacity, state_size);
    return states ? (Stack){states, stack.count, (U32)capacity} : stack;
}

/* clang-format off */
#define DEFINE_SLIDE(name, kind, R, T, State) \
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
    /* Makes the last `length` states of the back stack the front stack. */ \
    ALWAYS_INLINE void flip_##name(Stack *front, Stack *back, size_t length) \
    { \
        State *states = back->states, suffix = states[back->count - 1]; \
        for (size_t i = back->count - 1, end = back->count - length; i > end; i--) \
            states[i - 1] = suffix = COMBINE_##name(states[i - 1], suffix); \
        Stack emptied = {front->states, 0, front->capacity}; \
        *front = *back; \
        *back = emptied; \
    } \
    \
    static bool slide_##name(Stacks *stacks, Slide slide) \
    { \
        if (!fold_slides(kind)) \
            abort(); \
        Stack front = stacks->front, back = stacks->back; \
        State *const kept_total = (State *)(stacks + 1), total = *kept_total; \
        size_t length = stacks->length, row = 0; \
        while (row < slide.count) { \
            if (back.count == back.capacity) \
                back = grown(back, sizeof(State), slide.rows); \
            if (back.count == back.capacity) \
                break; \
            State own = LIFT_##name(((const T *)slide.values)[row], 1); \
            total = back.count ? COMBINE_##name(total, own) : own; \
            ((State *)back.states)[back.count++] = own; \
            length = slide.lengths ? slide.lengths[row] : MIN(length + 1, slide.rows); \
            R *result = (R *)slide.results + row++; \
            if (length < back.count) { \
                flip_##name(&front, &back, length); \
                *result = FINISH_##name(((State *)front.states)[front.count - length]); \
            } else if (length == back.count) { \
                *result = FINISH_##name(total); \
            } else { \
                const State *suffix = (State *)front.states + front.count - (length - back.count); \
                *result = FINISH_##name(COMBINE_##name(*suffix, total)); \
                size_t more = slide.lengths ? 0 : MIN(MIN(length - 1, back.capacity) - back.count, slide.count - row); \
                total = glide_##name(slide, row, row + more, suffix + 1, (State *)back.states + back.count, total); \
                row += more; \
                back.count += (U32)more; \
            } \
        } \
        *stacks = (Stacks){front, back, length}; \
        *kept_total = total; \
        return row == slide.count; \
    }
/* clang-format on */

#define SLIDE_OF(op, R, T, State, lift, combine, finish) DEFINE_SLIDE(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) slide_##op##_##T,

FOR_EACH_FOLD(SLIDE_OF)

/* In the order of `folds`. Each is false if memory ran out. */
static bool (*const slides[])(Stacks *stacks, Slide slide) = {FOR_EACH_FOLD(ENTRY)};

/* The stacks flip after every `rows` + 1 rows. A part skips its first rows so that they flip where they do for the
 * whole input, and floats round alike. */
static Slide aligned(Slide slide, uint64_t first_row, const Fold *fold)
{
    size_t skipped = MIN(roundup(first_row, slide.rows + 1) - first_row, slide.count);
    memset(slide.results, 0, skipped * type_size(fold->result));
    slide.values = (const U8 *)slide.values + skipped * type_size(fold->operand);
    slide.results = (U8 *)slide.results + skipped * type_size(fold->result);
    slide.count -= skipped;
    return slide;
}

/* With many groups, each group's stacks have left the cache since its last batch. Fetches what `rows` rows will touch.
 */
static void prefetch_stacks(const Stacks *stacks, size_t state_size, size_t rows)
{
    enum { CACHE_LINE = 64, MOST_BYTES = 1024 };
    if (stacks->length <= stacks->back.count)
        return;
    const char *suffixes = (const char *)stacks->front.states +
                           (stacks->front.count + stacks->back.count - stacks->length) * state_size,
               *pushed = (const char *)stacks->back.states + stacks->back.count * state_size;
    for (size_t at = 0; stacks->back.states && at < MIN(rows * state_size, MOST_BYTES); at += CACHE_LINE) {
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
        Slide slide = {(const U8 *)work->inputs[0] + sequence->first * value_size,
                       sequence_lengths(stage, work, sequence, 1),
                       (U8 *)work->outputs[0] + sequence->first * result_size, sequence->count, stage->rows};
        if (stage->rows && !((Stacks *)sequence->state)->length)
            slide = aligned(slide, work->first_row, fold);
        if (sequence + 1 < work->items + work->count)
            prefetch_stacks(sequence[1].state, fold->state_size, sequence[1].count);
        if (!slides[fold - folds](sequence->state, slide))
            return fail_no_memory(err);
    }
    return true;
}

static void free_stacks(void *state)
{
    free(((Stacks *)state)->front.states);
    free(((Stacks *)state)->back.states);
}

Sequencer window_sequencer(const Stage *stage)
{
    return (Sequencer){run, sizeof(Stacks) + roundup(stage->fold->state_size, sizeof(U64)), .free_state = free_stacks};
}
