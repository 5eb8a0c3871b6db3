/* cpu/sequencers/chunks.h: the steps of chunked_window.c for one chunk, which its vector form shares. */
#pragma once

#include "base/queue.h"
#include "cpu/sequencers/two_stacks.h"
#include "kernels/value/folds.h"

enum { SHORT_CHUNK = 8, LONG_CHUNK = 32, CHUNK_LANES = 4 };

DEFINE_SLIDE(MEAN_F64, Average)
DEFINE_SLIDE(VARIANCE_F64, Moments)

/* A state of either fold. Zeros stand for no rows. */
typedef union {
    Average average;
    Moments moments;
} State;

typedef struct {
    Queue values; /* the latest rows, after a chunk of zeros at the group's start */
    U64 rows;     /* of the group so far */
    Stacks stacks;
    State total;  /* of the back stack */
    State middle; /* of the open chunk's windows */
} Window;

/* The windows that end in one chunk. */
typedef struct {
    const F64 *own;    /* the chunk's rows */
    const F64 *oldest; /* where the window of the chunk's row 0 starts */
    size_t count;      /* of the chunk's rows that have come */
    size_t loose;      /* rows between those where the windows start and the middle */
} Chunk;

/* Sums of distances from an origin, and of their squares. */
typedef struct {
    F64 distances, squares;
} Sums;

/* The sum of the squared distances from `mean`, which is the mean distance. Only underflow could make it negative. */
ALWAYS_INLINE F64 squares_about(F64 squares, F64 distances, F64 mean)
{
    return fabs(squares - distances * mean);
}

ALWAYS_INLINE State combined(bool is_mean, State a, State b)
{
    return is_mean ? (State){.average = COMBINE_MEAN_F64(a.average, b.average)}
                   : (State){.moments = COMBINE_VARIANCE_F64(a.moments, b.moments)};
}

ALWAYS_INLINE State lifted(bool is_mean, F64 value)
{
    return is_mean ? (State){.average = LIFT_MEAN_F64(value, 1)} : (State){.moments = LIFT_VARIANCE_F64(value, 1)};
}

/* Sets the results of the rows that have come, and returns their state. */
__attribute__((noinline)) static State fold_exactly(bool is_mean, size_t size, Chunk chunk, State middle, F64 *results)
{
    State suffixes[LONG_CHUNK], prefix = lifted(is_mean, chunk.own[0]);
    for (size_t row = size + chunk.loose; row--;) {
        middle = combined(is_mean, lifted(is_mean, chunk.oldest[row]), middle);
        suffixes[MIN(row, size - 1)] = middle;
    }
    for (size_t row = 0; row < chunk.count; row++) {
        prefix = row ? combined(is_mean, prefix, lifted(is_mean, chunk.own[row])) : prefix;
        State window = combined(is_mean, suffixes[row], prefix);
        results[row] = is_mean ? FINISH_MEAN_F64(window.average) : FINISH_VARIANCE_F64(window.moments);
    }
    return prefix;
}

/* What the rows at the two ends of a chunk's windows add up to. */
typedef struct {
    F64 distances[LONG_CHUNK], squares[LONG_CHUNK]; /* for each window; a mean needs no squares */
    Sums suffix, prefix;                            /* of all the older rows, and of all the chunk's own */
} Ends;

/* As `fold_exactly`, given the ends. `results` has room for a whole chunk. */
ALWAYS_INLINE State fold_chunk(bool is_mean, size_t size, Chunk chunk, const Ends *sums, const State *middle,
                               F64 *restrict results)
{
    const F64 origin = chunk.own[0], ends = (F64)(I64)(size + chunk.loose + 1);
    const Sums suffix = sums->suffix, prefix = sums->prefix;
    if (is_mean) {
        const F64 rest = float_sum_value(middle->average.total) + origin * ends, count = middle->average.count + ends;
        if (!isfinite(suffix.distances + prefix.distances + rest))
            return fold_exactly(is_mean, size, chunk, *middle, results);
        for (size_t row = 0; row < size; row++)
            results[row] = (sums->distances[row] + rest) / count + 0.0;
        FloatSum total = float_sum_combine(float_sum_make(origin * (F64)size), float_sum_make(prefix.distances));
        return (State){.average = {total, (F64)size}};
    }
    const Moments rest = middle->moments;
    const F64 step = rest.count > 0 ? (rest.origin - origin) + rest.offset : 0,
              squares = rest.count > 0 ? rest.squares : 0;
    const F64 count = rest.count + ends, weight = rest.count * ends / count, each = 1 / ends;
    if (!isfinite(suffix.squares + prefix.squares + step + squares))
        return fold_exactly(is_mean, size, chunk, *middle, results);
    for (size_t row = 0; row < size; row++) {
        F64 distances = sums->distances[row], mean = distances * each;
        results[row] =
            (squares_about(sums->squares[row], distances, mean) + squares + (mean - step) * (mean - step) * weight) /
            (count - 1);
    }
    F64 mean = prefix.distances / (F64)size;
    return (State){.moments = {(F64)size, origin, mean, squares_about(prefix.squares, prefix.distances, mean)}};
}

/* Pushes a whole chunk's state, and sets the next chunk's middle. */
ALWAYS_INLINE bool close_chunk(bool is_mean, Window *window, State own, size_t chunks)
{
    Stacks *stacks = &window->stacks;
    if (!stacks_make_room(stacks, is_mean ? sizeof(Average) : sizeof(Moments), chunks))
        return false;
    size_t length = MIN(stacks->length + 1, chunks);
    if (is_mean)
        window->middle.average = slide_MEAN_F64(stacks, &window->total.average, own.average, length);
    else
        window->middle.moments = slide_VARIANCE_F64(stacks, &window->total.moments, own.moments, length);
    return true;
}

/* chunk_vectors.c: takes `count` whole chunks from `own` on, all of whose windows are full. `count` is a multiple of
 * CHUNK_LANES. It needs `machine_has_vectors`. False if memory ran out. */
bool slide_chunks_in_lanes(bool is_mean, size_t size, Window *window, size_t width, const F64 *own, size_t count,
                           F64 *results);
