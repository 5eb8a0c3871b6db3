/* STAGE_WINDOW for the mean or variance of f64s over a fixed number of rows. Only whole chunks of rows go through the
 * two stacks. The windows that end in one chunk share a middle of whole chunks, and each adds a few rows at either end:
 *
 *     rows     a b c d | e f g h | i j k l | m n o p        chunks of 4, windows of 12
 *     m          b c d   e f g h   i j k l   m              the middle is i j k l, and f g h are loose
 *     p                  e f g h   i j k l   m n o p
 *
 * The rows at the ends are added up plainly, as distances from the chunk's first value. That value is in all these
 * windows, and the ends are short, so little is lost to rounding. A chunk that meets NaN or an infinity is done again
 * with the fold itself.
 */
#include "base/queue.h"
#include "cpu/sequencers/sequencers.h"
#include "cpu/sequencers/two_stacks.h"
#include "kernels/value/folds.h"

enum { SHORT_CHUNK = 8, LONG_CHUNK = 32 };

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

ALWAYS_INLINE Sums with_value(Sums sums, F64 value, F64 origin)
{
    F64 distance = value - origin;
    return (Sums){sums.distances + distance, sums.squares + distance * distance};
}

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
static State fold_exactly(bool is_mean, size_t size, Chunk chunk, State middle, F64 *results)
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

/* As `fold_exactly`. `results` has room for a whole chunk. */
ALWAYS_INLINE State fold_chunk(bool is_mean, size_t size, Chunk chunk, State middle, F64 *restrict results)
{
    const F64 origin = chunk.own[0], ends = (F64)(size + chunk.loose + 1);
    F64 earlier[2][LONG_CHUNK], later[2][LONG_CHUNK], own[LONG_CHUNK];
    const F64 *values = chunk.own;
    if (chunk.count < size) {
        for (size_t row = 0; row < size; row++)
            own[row] = row < chunk.count ? chunk.own[row] : origin;
        values = own;
    }
    Sums suffix = {0, 0}, prefix = {0, 0};
    for (size_t row = size + chunk.loose; row > size; row--)
        suffix = with_value(suffix, chunk.oldest[row - 1], origin);
#pragma GCC unroll 8
    for (size_t row = 0; row < size; row++) {
        suffix = with_value(suffix, chunk.oldest[size - 1 - row], origin);
        prefix = with_value(prefix, values[row], origin);
        earlier[0][size - 1 - row] = suffix.distances;
        later[0][row] = prefix.distances;
        if (!is_mean) {
            earlier[1][size - 1 - row] = suffix.squares;
            later[1][row] = prefix.squares;
        }
    }
    if (is_mean) {
        const F64 rest = float_sum_value(middle.average.total) + origin * ends, count = middle.average.count + ends;
        if (!isfinite(suffix.distances + prefix.distances + rest))
            return fold_exactly(is_mean, size, chunk, middle, results);
        for (size_t row = 0; row < size; row++)
            results[row] = (earlier[0][row] + later[0][row] + rest) / count + 0.0;
        FloatSum total = float_sum_combine(float_sum_make(origin * (F64)size), float_sum_make(prefix.distances));
        return (State){.average = {total, (F64)size}};
    }
    const Moments rest = middle.moments;
    const F64 step = rest.count > 0 ? (rest.origin - origin) + rest.offset : 0,
              squares = rest.count > 0 ? rest.squares : 0;
    const F64 count = rest.count + ends, weight = rest.count * ends / count, each = 1 / ends;
    if (!isfinite(suffix.squares + prefix.squares + step + squares))
        return fold_exactly(is_mean, size, chunk, middle, results);
    for (size_t row = 0; row < size; row++) {
        F64 distances = earlier[0][row] + later[0][row], mean = distances * each;
        results[row] = (squares_about(earlier[1][row] + later[1][row], distances, mean) + squares +
                        (mean - step) * (mean - step) * weight) /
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

/* Computes the group's last `count` rows, which are at the end of its values. */
ALWAYS_INLINE bool slide_chunks(bool is_mean, size_t size, Window *window, size_t width, size_t count, F64 *results)
{
    const size_t chunks = (width - 1) / size - 1, loose = (width - 1) % size;
    size_t done = window->rows % size; /* rows of the open chunk that earlier batches had */
    const F64 *own = (const F64 *)queue_last(&window->values, (done + count) * sizeof(F64));
    for (U64 first = window->rows - done; count; first += size, own += size, done = 0) {
        size_t fresh = MIN(size - done, count);
        bool is_early = first + size < width; /* no window is full, so any rows will do as the oldest */
        Chunk chunk = {own, is_early ? own - size : own - (width - 1), done + fresh, is_early ? 0 : loose};
        F64 partial[LONG_CHUNK];
        State state = fold_chunk(is_mean, size, chunk, window->middle, fresh == size ? results : partial);
        if (fresh < size)
            memcpy(results, partial + done, fresh * sizeof *results);
        if (chunk.count == size && chunks && !close_chunk(is_mean, window, state, chunks))
            return false;
        results += fresh;
        count -= fresh;
    }
    return true;
}

static size_t chunk_rows(const Stage *stage)
{
    return stage->rows > LONG_CHUNK ? LONG_CHUNK : SHORT_CHUNK;
}

static bool slide(const Stage *stage, Window *window, const F64 *values, size_t count, F64 *results, Error *err)
{
    static const F64 zeros[LONG_CHUNK];
    const size_t size = chunk_rows(stage), width = stage->rows;
    if ((!window->rows && !queue_append(&window->values, zeros, size * sizeof(F64), err)) ||
        !queue_append(&window->values, values, count * sizeof(F64), err))
        return false;
    bool is_mean = stage->fold->kind == FOLD_MEAN;
    bool ok = size == LONG_CHUNK ? (is_mean ? slide_chunks(true, LONG_CHUNK, window, width, count, results)
                                            : slide_chunks(false, LONG_CHUNK, window, width, count, results))
                                 : (is_mean ? slide_chunks(true, SHORT_CHUNK, window, width, count, results)
                                            : slide_chunks(false, SHORT_CHUNK, window, width, count, results));
    window->rows += count;
    queue_keep_last(&window->values, (width + size) * sizeof(F64));
    return ok || fail_no_memory(err);
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    enum { AT_ONCE = 2048 }; /* rows; their copy in the queue stays in the first-level cache */
    const Stage *stage = self->stage;
    const size_t size = chunk_rows(stage), period = (stage->rows - 1) / size * size;
    for (const Sequence *sequence = work->items; sequence < work->items + work->count; sequence++) {
        Window *window = sequence->state;
        F64 *results = (F64 *)work->outputs[0] + sequence->first;
        size_t row = window->rows ? 0 : sequence_skip_to_multiple(work, sequence, period, results, sizeof *results);
        for (; row < sequence->count; row += AT_ONCE)
            if (!slide(stage, window, (const F64 *)work->inputs[0] + sequence->first + row,
                       MIN(AT_ONCE, sequence->count - row), results + row, err))
                return false;
    }
    return true;
}

static void free_window(void *state)
{
    queue_free(&((Window *)state)->values);
    stacks_free(&((Window *)state)->stacks);
}

bool window_suits_chunks(const Stage *stage)
{
    return stage->rows > SHORT_CHUNK && stage->fold->operand == TYPE_F64 &&
           (stage->fold->kind == FOLD_MEAN || stage->fold->kind == FOLD_VARIANCE);
}

Sequencer chunked_window_sequencer(void)
{
    return (Sequencer){run, sizeof(Window), .free_state = free_window};
}
