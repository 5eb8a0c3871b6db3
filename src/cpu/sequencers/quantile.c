/* STAGE_QUANTILE of windows, by two heaps that meet at the quantile. The lower heap has the values up to it, the
 * greatest on top. The upper heap has the rest with their keys inverted, so the least is on top. A ring says where each
 * row of the window is, so that the oldest can be taken out. A row costs the logarithm of the width at most.
 */
#include "kernels/value/quantile.h"
#include "base/inline.h"
#include "cpu/sequencers/sequencers.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOWER, UPPER };
enum { CHILDREN = 4 };

static const U32 NOT_IN_HEAP = UINT32_MAX; /* the place of a NaN */

typedef struct {
    U64 *keys; /* those from `count` on are 0, so that a node's children need no test of their number */
    U32 *rows; /* for each key, its row's number */
    U32 count, capacity;
} Heap;

/* Rows are numbered within their group, modulo 2^32. */
typedef struct {
    Heap heaps[2];
    U32 *places;   /* the ring: for each row of the window, 2 * its index in its heap + the side of that heap */
    U32 ring_size; /* a power of two */
    U32 next_row, length;
} Window;

ALWAYS_INLINE U32 *place_of(const Window *window, U32 row)
{
    return &window->places[row & (window->ring_size - 1)];
}

ALWAYS_INLINE void put(Window *window, U32 side, U32 index, U64 key, U32 row)
{
    window->heaps[side].keys[index] = key;
    window->heaps[side].rows[index] = row;
    *place_of(window, row) = 2 * index + side;
}

/* Fills the hole at `index` with a key that its parent is not below. */
ALWAYS_INLINE void sift_down(Window *window, U32 side, U32 index, U64 key, U32 row)
{
    const Heap heap = window->heaps[side];
    for (U32 child; (child = CHILDREN * index + 1) < heap.count; index = child) {
        const U64 *keys = heap.keys + child;
        U32 left = keys[1] > keys[0], right = 2 + (keys[3] > keys[2]);
        U64 left_key = MAX(keys[0], keys[1]), right_key = MAX(keys[2], keys[3]), most = MAX(left_key, right_key);
        if (most <= key)
            break;
        child += left ^ ((left ^ right) & -(U32)(right_key > left_key));
        put(window, side, index, most, heap.rows[child]);
    }
    put(window, side, index, key, row);
}

/* Fills the hole at `index` with any key. */
ALWAYS_INLINE void fill(Window *window, U32 side, U32 index, U64 key, U32 row)
{
    const Heap heap = window->heaps[side];
    U32 start = index;
    for (U32 parent; index && heap.keys[parent = (index - 1) / CHILDREN] < key; index = parent)
        put(window, side, index, heap.keys[parent], heap.rows[parent]);
    if (index == start)
        sift_down(window, side, index, key, row);
    else
        put(window, side, index, key, row);
}

/* Exchanges the tops if they are in the wrong order. That is enough after a change of one key. */
ALWAYS_INLINE void order_tops(Window *window)
{
    const Heap lower = window->heaps[LOWER], upper = window->heaps[UPPER];
    if (!lower.count || !upper.count || lower.keys[0] <= ~upper.keys[0])
        return;
    U64 key = lower.keys[0];
    U32 row = lower.rows[0];
    sift_down(window, LOWER, 0, ~upper.keys[0], upper.rows[0]);
    sift_down(window, UPPER, 0, ~key, row);
}

static bool grow_heap(Heap *heap)
{
    U32 capacity = heap->capacity + heap->capacity / 2 + CHILDREN;
    U64 *keys = reallocarray(heap->keys, capacity + CHILDREN, sizeof *keys);
    heap->keys = keys ? keys : heap->keys;
    U32 *rows = keys ? reallocarray(heap->rows, capacity, sizeof *rows) : NULL;
    if (!rows)
        return false;
    memset(keys + heap->count, 0, (capacity + CHILDREN - heap->count) * sizeof *keys);
    *heap = (Heap){keys, rows, heap->count, capacity};
    return true;
}

static bool grow_ring(Window *window)
{
    U32 size = MAX(2 * window->ring_size, 4), *places = reallocarray(window->places, size, sizeof *places);
    if (!places)
        return false;
    memcpy(places + window->ring_size, places, window->ring_size * sizeof *places);
    window->places = places;
    window->ring_size = size;
    return true;
}

static bool push(Window *window, U32 side, U64 key, U32 row)
{
    Heap *heap = &window->heaps[side];
    if (heap->count == heap->capacity && !grow_heap(heap))
        return false;
    fill(window, side, heap->count++, key, row);
    return true;
}

static void take_out(Window *window, U32 side, U32 index)
{
    Heap *heap = &window->heaps[side];
    U64 key = heap->keys[--heap->count];
    heap->keys[heap->count] = 0;
    if (index < heap->count)
        fill(window, side, index, key, heap->rows[heap->count]);
}

/* Moves tops across until the lower heap has `count` keys. */
static bool balance(Window *window, U32 count)
{
    while (window->heaps[LOWER].count != count) {
        U32 side = window->heaps[LOWER].count > count ? LOWER : UPPER, row = window->heaps[side].rows[0];
        U64 key = window->heaps[side].keys[0];
        take_out(window, side, 0);
        if (!push(window, !side, ~key, row))
            return false;
    }
    return true;
}

/* Adds a row and leaves `length` rows, whatever that takes. The heaps are then to be balanced. */
static bool advance(Window *window, U64 key, U32 length)
{
    for (; window->length >= length; window->length--) {
        U32 place = *place_of(window, window->next_row - window->length);
        if (place != NOT_IN_HEAP)
            take_out(window, place & 1, place / 2);
    }
    if (window->length++ == window->ring_size && !grow_ring(window))
        return false;
    U32 row = window->next_row++;
    *place_of(window, row) = NOT_IN_HEAP;
    const Heap *upper = &window->heaps[UPPER], *lower = &window->heaps[LOWER];
    bool is_upper = lower->count ? key > lower->keys[0] : upper->count && key > ~upper->keys[0];
    return key == NAN_KEY || push(window, is_upper, is_upper ? ~key : key, row);
}

/* The usual step: a number takes the place of the oldest row's number, and the heaps keep their sizes. */
ALWAYS_INLINE bool replace_oldest(Window *window, U64 key)
{
    U32 place = *place_of(window, window->next_row - window->length), side = place & 1;
    if (place == NOT_IN_HEAP || key == NAN_KEY)
        return false;
    fill(window, side, place / 2, key ^ -(U64)side, window->next_row++);
    order_tops(window);
    return true;
}

static bool slide(const Stage *stage, const Sequences *work, const Sequence *sequence)
{
    const F64 *values = (const F64 *)work->inputs[0] + sequence->first;
    const U32 *lengths = sequence_lengths(stage, work, sequence, 1);
    F64 *results = (F64 *)work->outputs[0] + sequence->first;
    Window *window = sequence->state;
    const Heap *lower = &window->heaps[LOWER], *upper = &window->heaps[UPPER];
    QuantilePosition position = quantile_position(MAX(lower->count + upper->count, 1), stage->fraction);
    for (size_t row = 0; row < sequence->count; row++) {
        U32 length = lengths ? lengths[row] : MIN(window->length + 1, stage->rows);
        U64 key = key_of_value(values[row]);
        if (length != window->length || !replace_oldest(window, key)) {
            if (!advance(window, key, length))
                return false;
            U32 count = lower->count + upper->count;
            position = quantile_position(MAX(count, 1), stage->fraction);
            if (count && !balance(window, position.rank + 1))
                return false;
        }
        results[row] = !lower->count         ? NO_QUANTILE
                       : position.share == 0 ? value_of_key(lower->keys[0]) + 0.0
                                             : quantile_between(value_of_key(lower->keys[0]),
                                                                value_of_key(~upper->keys[0]), position.share);
    }
    return true;
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    for (size_t i = 0; i < work->count; i++)
        if (!slide(self->stage, work, sequence_walk(work, i)))
            return fail_no_memory(err);
    return true;
}

static void free_window(void *state)
{
    Window *window = state;
    for (size_t side = 0; side < COUNT_OF(window->heaps); side++) {
        free(window->heaps[side].keys);
        free(window->heaps[side].rows);
    }
    free(window->places);
}

Sequencer quantile_sequencer(const Stage *stage)
{
    if (stage->is_of_runs)
        return run_quantile_sequencer();
    return (Sequencer){run, sizeof(Window), .free_state = free_window};
}
