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

typedef struct {
    Stack front, back;
    U64 length;  /* of the latest row's window */
    U64 total[]; /* the fold's state over the back stack */
} Stacks;

/* One sequence's arguments. */
typedef struct {
    const void *values;
    const U32 *lengths; /* NULL if windows have `rows` rows */
    void *results;
    size_t count, rows;
} Slide;

/* The stack never holds more than one row beyond a window. */
static bool grow(Stack *stack, size_t state_size, size_t rows)
{
    size_t capacity = MIN(2 * (size_t)stack->capacity + 4, (rows ? rows : MAX_WINDOW_ROWS) + 1);
    void *states = reallocarray(stack->states, capacity, state_size);
    if (states)
        *stack = (Stack){states, stack->count, (U32)capacity};
    return states;
}

/* clang-format off */
#define DEFINE_SLIDE(name, kind, R, T, State) \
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
        State total; \
        memcpy(&total, stacks->total, sizeof total); \
        size_t length = stacks->length, row = 0; \
        for (; row < slide.count; row++) { \
            if (back.count == back.capacity) { \
                Stack grown = back; \
                if (!grow(&grown, sizeof(State), slide.rows)) \
                    break; \
                back = grown; \
            } \
            State own = LIFT_##name(((const T *)slide.values)[row], 1), window; \
            total = back.count ? COMBINE_##name(total, own) : own; \
            ((State *)back.states)[back.count++] = own; \
            length = slide.lengths ? slide.lengths[row] : MIN(length + 1, slide.rows); \
            if (length > back.count) { \
                window = COMBINE_##name(((State *)front.states)[front.count - (length - back.count)], total); \
            } else if (length == back.count) { \
                window = total; \
            } else { \
                flip_##name(&front, &back, length); \
                window = ((State *)front.states)[front.count - length]; \
            } \
            ((R *)slide.results)[row] = FINISH_##name(window); \
        } \
        *stacks = (Stacks){front, back, length}; \
        memcpy(stacks->total, &total, sizeof total); \
        return row == slide.count; \
    }
/* clang-format on */

#define SLIDE_OF(op, R, T, State, lift, combine, finish) DEFINE_SLIDE(op##_##T, FOLD_##op, R, T, State)
#define ENTRY(op, R, T, State, lift, combine, finish) slide_##op##_##T,

FOR_EACH_FOLD(SLIDE_OF)

/* In the order of `folds`. Each is false if memory ran out. */
static bool (*const slides[])(Stacks *stacks, Slide slide) = {FOR_EACH_FOLD(ENTRY)};

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    const Fold *fold = stage->fold;
    size_t value_size = type_size(fold->operand), result_size = type_size(fold->result);
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        Slide slide = {(const U8 *)work->inputs[0] + sequence->first * value_size,
                       sequence_lengths(stage, work, sequence, 1),
                       (U8 *)work->outputs[0] + sequence->first * result_size, sequence->count, stage->rows};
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
