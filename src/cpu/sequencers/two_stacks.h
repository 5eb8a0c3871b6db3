/* cpu/sequencers/two_stacks.h: a fold over a sliding window. New states go on the back stack, whose total is kept. The
 * front stack has, for each older state, the fold from there to the stack's end. A window is then one combine:
 *
 *     values    5 1 4 | 2 3       the window of the last 4 is 5 + 5
 *     front    10 5 4 |
 *     back            | 2 3       total 5
 *
 * When a window starts within the back stack, that stack is folded backwards and becomes the front. So a state costs
 * three combines at any width. Nothing is ever subtracted, so a value that has left the window leaves no trace.
 */
#pragma once

#include "base/cache_line.h"
#include "base/inline.h"
#include "program/stage.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    void *states;
    U32 count, capacity;
} Stack;

/* Starts zeroed. */
typedef struct {
    Stack front, back;
    U64 length; /* of the latest window */
} Stacks;

/* Makes room for one more state. `widest` is the most that a window has, or 0 if that is not known. */
MUST_CHECK ALWAYS_INLINE bool stacks_make_room(Stacks *stacks, size_t state_size, size_t widest)
{
    Stack back = stacks->back;
    if (__builtin_expect(back.count < back.capacity, true))
        return true;
    size_t capacity = MIN(2 * (size_t)back.capacity + 4, (widest ? widest : MAX_WINDOW_ROWS) + 1);
    void *states = reallocarray(back.states, capacity, state_size);
    stacks->back = states ? (Stack){states, back.count, (U32)capacity} : back;
    return states;
}

/* The index in the front stack where the latest window starts, if it starts there. */
static inline size_t stacks_start(const Stacks *stacks)
{
    return stacks->front.count - (stacks->length - stacks->back.count);
}

/* Fetches what `rows` more rows will touch. */
ALWAYS_INLINE void stacks_prefetch(const Stacks *stacks, size_t state_size, size_t rows)
{
    enum { MOST_BYTES = 1024, MOST_FLIPPED_BYTES = 4096 };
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

static inline void stacks_free(Stacks *stacks)
{
    free(stacks->front.states);
    free(stacks->back.states);
}

/* Defines `slide_NAME`, which pushes `own` and returns the fold of the last `length` states. There must be room, and
 * `length` may be at most 1 more than before. `total` is the fold of the back stack. */
/* clang-format off */
#define DEFINE_SLIDE(name, State) \
    ALWAYS_INLINE State slide_##name(Stacks *stacks, State *total, State own, size_t length) \
    { \
        const Stack front = stacks->front; \
        State *states = stacks->back.states; \
        const size_t count = ++stacks->back.count; \
        *total = count > 1 ? COMBINE_##name(*total, own) : own; \
        states[count - 1] = own; \
        stacks->length = length; \
        if (length >= count) \
            return length == count ? *total : COMBINE_##name(((State *)front.states)[stacks_start(stacks)], *total); \
        for (size_t i = count - 1; i > count - length; i--) \
            states[i - 1] = own = COMBINE_##name(states[i - 1], own); \
        stacks->front = stacks->back; \
        stacks->back = (Stack){front.states, 0, front.capacity}; \
        return own; \
    }
/* clang-format on */
