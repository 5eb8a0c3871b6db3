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
#include "cpu/machine.h"
#include "cpu/sequencers/chunks.h"
#include "cpu/sequencers/sequencers.h"

ALWAYS_INLINE Sums with_value(Sums sums, F64 value, F64 origin)
{
    F64 distance = value - origin;
    return (Sums){sums.distances + distance, sums.squares + distance * distance};
}

ALWAYS_INLINE void add_ends(bool is_mean, size_t size, Chunk chunk, Ends *ends)
{
    const F64 origin = chunk.own[0];
    F64 earlier[2][LONG_CHUNK], own[LONG_CHUNK];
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
        ends->distances[row] = prefix.distances;
        if (!is_mean) {
            earlier[1][size - 1 - row] = suffix.squares;
            ends->squares[row] = prefix.squares;
        }
    }
    for (size_t row = 0; row < size; row++) {
        ends->distances[row] += earlier[0][row];
        if (!is_mean)
            ends->squares[row] += earlier[1][row];
    }
    ends->suffix = (Sums){suffix.distances, is_mean ? 0 : suffix.squares};
    ends->prefix = (Sums){prefix.distances, is_mean ? 0 : prefix.squares};
}

/* Computes the group's next `count` rows. The `width` + `size` rows before them must lie before `values`. */
ALWAYS_INLINE bool slide_chunks(bool is_mean, size_t size, Window *window, size_t width, const F64 *values,
                                size_t count, F64 *results)
{
    const size_t chunks = (width - 1) / size - 1, loose = (width - 1) % size;
    size_t done = window->rows % size; /* rows of the open chunk that earlier batches had */
    const F64 *own = values - done;
    for (U64 first = window->rows - done; count; done = 0) {
        size_t fresh = MIN(size - done, count);
        bool is_early = first + size < width; /* no window is full, so any rows will do as the oldest */
        if (!done && !is_early && count >= CHUNK_LANES * size && machine_has_vectors()) {
            fresh = count - count % (CHUNK_LANES * size);
            if (!slide_chunks_in_lanes(is_mean, size, window, width, own, fresh / size, results))
                return false;
        } else {
            Chunk chunk = {own, is_early ? own - size : own - (width - 1), done + fresh, is_early ? 0 : loose};
            F64 partial[LONG_CHUNK];
            Ends ends;
            add_ends(is_mean, size, chunk, &ends);
            State state = fold_chunk(is_mean, size, chunk, &ends, &window->middle, fresh == size ? results : partial);
            if (fresh < size)
                memcpy(results, partial + done, fresh * sizeof *results);
            if (chunk.count == size && chunks && !close_chunk(is_mean, window, state, chunks))
                return false;
        }
        first += done + fresh;
        own += done + fresh;
        results += fresh;
        count -= fresh;
    }
    return true;
}

static size_t chunk_rows(const Stage *stage)
{
    return stage->rows > LONG_CHUNK ? LONG_CHUNK : SHORT_CHUNK;
}

/* As `slide_chunks`. */
static bool slide(const Stage *stage, Window *window, const F64 *values, size_t count, F64 *results, Error *err)
{
    const size_t width = stage->rows;
    bool is_mean = stage->fold->kind == FOLD_MEAN;
    bool ok = chunk_rows(stage) == LONG_CHUNK
                  ? (is_mean ? slide_chunks(true, LONG_CHUNK, window, width, values, count, results)
                             : slide_chunks(false, LONG_CHUNK, window, width, values, count, results))
                  : (is_mean ? slide_chunks(true, SHORT_CHUNK, window, width, values, count, results)
                             : slide_chunks(false, SHORT_CHUNK, window, width, values, count, results));
    window->rows += count;
    return ok || fail_no_memory(err);
}

/* The first rows are copied to the queue, after the earlier ones of their windows. The rest are read where they lie. */
static bool slide_sequence(const Stage *stage, Window *window, const F64 *values, size_t count, F64 *results,
                           Error *err)
{
    enum { AT_ONCE = 2048 }; /* rows; their copy in the queue stays in the first-level cache */
    static const F64 zeros[LONG_CHUNK];
    const size_t size = chunk_rows(stage), kept = stage->rows + size;
    Queue *queue = &window->values;
    if (!queue->end && !queue_append(queue, zeros, size * sizeof(F64), err))
        return false;
    size_t row = 0;
    for (size_t part; row < MIN(count, kept); row += part) {
        part = MIN(AT_ONCE, count - row);
        if (!queue_append(queue, values + row, part * sizeof(F64), err) ||
            !slide(stage, window, (const F64 *)queue_last(queue, part * sizeof(F64)), part, results + row, err))
            return false;
        queue_keep_last(queue, kept * sizeof(F64));
    }
    return row == count || (slide(stage, window, values + row, count - row, results + row, err) &&
                            queue_slide(queue, values + row, (count - row) * sizeof(F64), kept * sizeof(F64), err));
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    const size_t size = chunk_rows(stage), period = (stage->rows - 1) / size * size;
    for (size_t index = 0; index < work->count; index++) {
        const Sequence *sequence = sequence_walk(work, index);
        Window *window = sequence->state;
        F64 *results = (F64 *)work->outputs[0] + sequence->first;
        size_t row = window->rows ? 0 : sequence_skip_to_multiple(work, sequence, period, results, sizeof *results);
        if (!slide_sequence(stage, window, (const F64 *)work->inputs[0] + sequence->first + row, sequence->count - row,
                            results + row, err))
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
