/* cpu/sequencers/window_loop.h: the loop that takes a sequence's rows through the two stacks. */
#pragma once

#include "cpu/sequencers/sequencers.h"
#include "cpu/sequencers/two_stacks.h"

/* One sequence's arguments. */
typedef struct {
    const void *values;
    const U32 *lengths; /* NULL if windows have `rows` rows */
    void *results;
    size_t count, rows;
} Slide;

/* Computes one sequence's windows. False if memory ran out. */
typedef bool WindowLoop(Stacks *stacks, Slide slide);

WindowLoop *window_loop(const Fold *fold);

/* The sequence's rows. A group that `is_new` skips to where the stacks would flip, which is every `rows` + 1 rows. */
static inline Slide window_slide_of(const Stage *stage, const Sequences *work, const Sequence *sequence, bool is_new)
{
    const size_t value_size = type_size(stage->fold->operand), result_size = type_size(stage->fold->result);
    U8 *results = (U8 *)work->outputs[0] + sequence->first * result_size;
    size_t skipped =
        stage->rows && is_new ? sequence_skip_to_multiple(work, sequence, stage->rows + 1, results, result_size) : 0;
    return (Slide){(const U8 *)work->inputs[0] + (sequence->first + skipped) * value_size,
                   sequence_lengths(stage, work, sequence, 1), results + skipped * result_size,
                   sequence->count - skipped, stage->rows};
}

/* number_windows.c: a quicker loop with the same results, or NULL if the fold has none. It needs `machine_has_vectors`.
 */
WindowLoop *number_window_loop(const Fold *fold);

/* Defines the WindowLoop `windows_NAME`, from LIFT_NAME, COMBINE_NAME and FINISH_NAME. */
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
    /* Takes the rows from `row` on, for as long as their lengths start in the front stack. Returns the next row. */ \
    ALWAYS_INLINE size_t follow_##name(Slide slide, size_t row, Stacks *stacks, State *total) \
    { \
        const State *front_end = (const State *)stacks->front.states + stacks->front.count; \
        State *pushed = stacks->back.states; \
        size_t count = stacks->back.count, end = MIN(slide.count, row + stacks->back.capacity - count); \
        for (; row < end && slide.lengths[row] > count + 1; row++) { \
            State own = pushed[count++] = LIFT_##name(((const T *)slide.values)[row], 1); \
            *total = COMBINE_##name(*total, own); \
            ((R *)slide.results)[row] = FINISH_##name(COMBINE_##name(*(front_end - (slide.lengths[row] - count)), *total)); \
        } \
        stacks->back.count = (U32)count; \
        stacks->length = slide.lengths[row - 1]; \
        return row; \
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
            if (!back.count || length == back.count) \
                continue; \
            if (slide.lengths) { \
                row = follow_##name(slide, row, &stacks, &total); \
                continue; \
            } \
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
