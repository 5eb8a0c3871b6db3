/* STAGE_LENGTHS: how many rows each row's window has. With a span of 3:
 *
 *     time      1 2 4 4 9
 *     bound    -2 -1 1 1 6
 *     length    1 2 2 3 1
 */
#include "base/inline.h"
#include "base/queue.h"
#include "cpu/sequencers/sequencers.h"
#include "kernels/value/number_math.h"

#include <sys/param.h>

typedef struct {
    U64 length;  /* of the latest row's window */
    Queue times; /* of that window's rows */
    /* NUMBERs are kept as I64s, their digits, for as long as all of a group's times and bounds have the same decimals.
     */
    U32 decimals;
    bool has_mixed_numbers;
} Window;

/* The sequence's flags of restarts; NULL if the stage has none. They are its last input, after none or two others. */
static const BOOL *restarts_of(const Stage *stage, const Sequences *work, const Sequence *sequence)
{
    return stage->input_count % 2 ? (const BOOL *)work->inputs[stage->input_count - 1] + sequence->first : NULL;
}

static void fail_at(const Stage *stage, Sequence *sequence, size_t row, int failure)
{
    sequence->count = row;
    sequence->failure = &stage->failures[failure];
}

static bool count_rows(Sequencer *self, const Sequences *work, Error *err)
{
    (void)err;
    const Stage *stage = self->stage;
    const U64 most = stage->rows ? stage->rows : UINT32_MAX;
    for (size_t index = 0; index < work->count; index++) {
        Sequence *sequence = sequence_walk(work, index);
        const BOOL *restarts = restarts_of(stage, work, sequence);
        U32 *lengths = (U32 *)work->outputs[0] + sequence->first;
        U64 length = ((Window *)sequence->state)->length;
        for (size_t row = 0, count = sequence->count; row < count; row++) {
            length = restarts && restarts[row] ? 1 : MIN(length + 1, most);
            lengths[row] = (U32)length;
            if (length > MAX_WINDOW_ROWS) {
                fail_at(stage, sequence, row, FAILURE_TOO_LONG);
                break;
            }
        }
        ((Window *)sequence->state)->length = length;
    }
    return true;
}

ALWAYS_INLINE bool number_is_below(NUMBER a, NUMBER b)
{
    return a.tag == b.tag && a.tag <= NUMBER_MAX_DECIMALS ? (I64)a.bits < (I64)b.bits : number_order(a, b) < 0;
}

/* Whether a[i] < b[j]. */
ALWAYS_INLINE bool is_below(ScalarType type, const void *a, size_t i, const void *b, size_t j)
{
    return type == TYPE_I64   ? ((const I64 *)a)[i] < ((const I64 *)b)[j]
           : type == TYPE_F64 ? ((const F64 *)a)[i] < ((const F64 *)b)[j]
                              : number_is_below(((const NUMBER *)a)[i], ((const NUMBER *)b)[j]);
}

/* The first index from `start` on whose time is above bounds[row], or else `end`. Counting a few at once leaves no
 * branch to mispredict. */
ALWAYS_INLINE size_t first_above(ScalarType type, const void *times, size_t start, size_t end, const void *bounds,
                                 size_t row)
{
    enum { AT_ONCE = 4 };
    while (start + AT_ONCE <= end) {
        size_t passed = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < AT_ONCE; i++)
            passed += !is_below(type, bounds, row, times, start + i);
        start += passed;
        if (passed < AT_ONCE)
            return start;
    }
    while (start < end && !is_below(type, bounds, row, times, start))
        start++;
    return start;
}

/* `times` has the `earlier` rows of the window before the sequence, and gets the sequence's own. In the inputs, rows
 * are `step` values of `type` apart. Returns the last row's length. */
ALWAYS_INLINE size_t slide(ScalarType type, const Stage *stage, const Sequences *work, Sequence *sequence, void *times,
                           size_t earlier, size_t step)
{
    const BOOL *restarts = restarts_of(stage, work, sequence);
    const void *new_times = work->inputs[0], *bounds = work->inputs[1];
    const size_t first = sequence->first, count = sequence->count,
                 size = type == TYPE_NUMBER ? sizeof(NUMBER) : sizeof(U64);
    for (size_t row = 0; row < count; row++)
        memcpy((U8 *)times + (earlier + row) * size, (const U8 *)new_times + (first + row) * step * size, size);
    U32 *lengths = (U32 *)work->outputs[0] + first;
    size_t start = 0;
    for (size_t row = 0, own = earlier; row < count; row++, own++) {
        start = restarts && restarts[row] ? own : start;
        bool falls = start < own && is_below(type, times, own, times, own - 1);
        start = first_above(type, times, start, own, bounds, (first + row) * step);
        lengths[row] = (U32)(own - start + 1);
        if (falls || own - start >= MAX_WINDOW_ROWS) {
            fail_at(stage, sequence, row, falls ? FAILURE_TIME_FALLS : FAILURE_TOO_LONG);
            return 0;
        }
    }
    return earlier + count - start;
}

/* Whether the times and bounds of `count` rows all have these decimals. */
static bool have_decimals(const Sequences *work, size_t first, size_t count, U64 decimals)
{
    const NUMBER *times = work->inputs[0], *bounds = work->inputs[1];
    U64 differences = decimals > NUMBER_MAX_DECIMALS;
    for (size_t row = first; row < first + count; row++)
        differences |= (times[row].tag ^ decimals) | (bounds[row].tag ^ decimals);
    return !differences;
}

/* Turns the window's times from digits back into NUMBERs. */
static bool widen_times(Window *window, Error *err)
{
    Queue digits = window->times;
    window->times = (Queue){0};
    window->has_mixed_numbers = true;
    bool ok = true;
    for (size_t left = window->length; ok && left; left--) {
        NUMBER time = {*(const U64 *)queue_last(&digits, left * sizeof(U64)), window->decimals};
        ok = queue_append(&window->times, &time, sizeof time, err);
    }
    queue_free(&digits);
    return ok;
}

/* Widens the window's times unless their digits can be compared with those of the sequence. `are_alike` if the whole
 * batch has the same decimals. */
static bool settle_decimals(Window *window, const Sequences *work, const Sequence *sequence, bool are_alike, Error *err)
{
    const U64 decimals = ((const NUMBER *)work->inputs[0])[sequence->first].tag;
    if (!window->length)
        window->decimals = (U32)decimals;
    return window->has_mixed_numbers ||
           (decimals == window->decimals &&
            (are_alike || have_decimals(work, sequence->first, sequence->count, decimals))) ||
           widen_times(window, err);
}

static bool follow_times(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    const ScalarType type = stage->input_types[0];
    const size_t stride = type_size(type);
    const bool are_alike =
        type == TYPE_NUMBER && have_decimals(work, 0, work->rows, ((const NUMBER *)work->inputs[0])->tag);
    for (size_t index = 0; index < work->count; index++) {
        Sequence *sequence = sequence_walk(work, index);
        Window *window = sequence->state;
        const Sequence *later = sequence_ahead(work, index);
        queue_prefetch_ends(&((const Window *)later->state)->times, later->count * sizeof(U64));
        if (type == TYPE_NUMBER && !settle_decimals(window, work, sequence, are_alike, err))
            return false;
        const size_t size = window->has_mixed_numbers ? sizeof(NUMBER) : sizeof(U64), added = sequence->count * size;
        if (!queue_reserve(&window->times, added, err))
            return false;
        window->times.end += added;
        void *times = queue_last(&window->times, queue_size(&window->times));
        window->length = window->has_mixed_numbers ? slide(TYPE_NUMBER, stage, work, sequence, times, window->length, 1)
                         : type == TYPE_F64
                             ? slide(TYPE_F64, stage, work, sequence, times, window->length, 1)
                             : slide(TYPE_I64, stage, work, sequence, times, window->length, stride / size);
        queue_keep_last(&window->times, window->length * size);
    }
    return true;
}

static void free_window(void *state)
{
    queue_free(&((Window *)state)->times);
}

Sequencer lengths_sequencer(const Stage *stage)
{
    if (stage->input_count < 2)
        return (Sequencer){count_rows, .state_size = offsetof(Window, times)};
    return (Sequencer){follow_times, sizeof(Window), .free_state = free_window};
}
