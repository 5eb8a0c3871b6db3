/* STAGE_QUANTILE of whole runs. Only a run's last row needs a result. So does a group's last row in the batch, since
 * its run may end there. The other rows get zeros.
 *
 *     lengths    7 8 | 1 2 3 | 1 2
 *     results    0 q   0 0 q   0 q        the middle run is complete, so nothing of it is kept
 */
#include "cpu/sequencers/ranked_keys.h"
#include "cpu/sequencers/sequencers.h"
#include "kernels/value/quantile.h"

#include <sys/param.h>

enum { FEW_KEYS = 7 };

/* A group's latest run. It fills a cache line, so that the groups of a few rows need no more memory. */
typedef struct {
    bool is_long; /* or one before it was */
    U32 few_count;
    union {
        U64 few[FEW_KEYS]; /* sorted, and filled up with NAN_KEY */
        RankedKeys many;
    };
} OpenRun;

/* Returns how many keys there are; a NaN has none. */
static U32 make_keys(const F64 *values, size_t count, U64 *keys)
{
    U32 made = 0;
    for (size_t row = 0; row < count; row++) {
        keys[made] = key_of_value(values[row]);
        made += values[row] == values[row];
    }
    return made;
}

/* `room` must hold `count` keys. */
static F64 of_complete_run(const F64 *values, size_t count, F64 fraction, U64 *room)
{
    const U32 made = make_keys(values, count, room);
    if (!made)
        return NO_QUANTILE;
    const QuantilePosition position = quantile_position(made, fraction);
    keys_select(room, made, position.rank);
    U64 next = NAN_KEY;
    for (size_t i = position.rank + 1; i < made; i++)
        next = MIN(next, room[i]);
    return quantile_between(value_of_key(room[position.rank]), value_of_key(next), position.share);
}

static F64 of_short_run(OpenRun *run, const F64 *values, U32 count, F64 fraction)
{
    for (size_t row = 0; row < count; row++) {
        U64 key = key_of_value(values[row]);
        run->few_count += key != NAN_KEY;
#pragma GCC unroll 7
        for (size_t i = 0; i < FEW_KEYS; i++) { /* inserts it without a branch */
            const U64 other = run->few[i];
            run->few[i] = MIN(key, other);
            key = MAX(key, other);
        }
    }
    if (!run->few_count)
        return NO_QUANTILE;
    const QuantilePosition position = quantile_position(run->few_count, fraction);
    const U64 *keys = run->few + position.rank;
    return quantile_between(value_of_key(keys[0]), value_of_key(keys[position.share != 0]), position.share);
}

static bool of_long_run(RankedKeys *run, const F64 *values, U32 count, F64 fraction, F64 *result)
{
    U64 *room = key_list_extend(&run->all, count), key, next = NAN_KEY;
    if (!room)
        return false;
    run->all.count -= count - make_keys(values, count, room);
    *result = NO_QUANTILE;
    if (!run->all.count)
        return true;
    const QuantilePosition position = quantile_position(run->all.count, fraction);
    if (!ranked_keys_find(run, position.rank, &key) ||
        (position.share != 0 && !ranked_keys_find(run, position.rank + 1, &next)))
        return false;
    *result = quantile_between(value_of_key(key), value_of_key(next), position.share);
    return true;
}

/* Adds the values to those that the run has so far. With `restarts`, it has none. */
static bool of_open_run(OpenRun *run, bool restarts, const F64 *values, U32 count, F64 fraction, F64 *result)
{
    if (restarts && run->is_long)
        ranked_keys_clear(&run->many);
    if (restarts && !run->is_long) {
        memset(run->few, UINT8_MAX, sizeof run->few);
        run->few_count = 0;
    }
    if (!run->is_long && run->few_count + count <= FEW_KEYS) {
        *result = of_short_run(run, values, count, fraction);
        return true;
    }
    if (!run->is_long) {
        RankedKeys many = {0};
        U64 *room = key_list_extend(&many.all, run->few_count);
        if (!room)
            return false;
        memcpy(room, run->few, run->few_count * sizeof *room);
        *run = (OpenRun){.is_long = true, .many = many};
    }
    return of_long_run(&run->many, values, count, fraction, result);
}

static bool follow_runs(const Stage *stage, const Sequences *work, const Sequence *sequence)
{
    const F64 *values = (const F64 *)work->inputs[0] + sequence->first;
    const U32 *lengths = sequence_lengths(stage, work, sequence, 1);
    F64 *results = (F64 *)work->outputs[0] + sequence->first;
    const size_t count = sequence->count, last_start = count - MIN(lengths[count - 1], count);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start == last_start ? count : start + 1; end < count && lengths[end] > 1;)
            end++;
        F64 result;
        if (lengths[start] == 1 && end < count) {
            U64 *room = (U64 *)results + start;
            result = of_complete_run(values + start, end - start, stage->fraction, room);
            memset(room, 0, (end - start) * sizeof *room);
        } else if (!of_open_run(sequence->state, lengths[start] == 1, values + start, (U32)(end - start),
                                stage->fraction, &result)) {
            return false;
        }
        results[end - 1] = result;
    }
    return true;
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    enum { FETCHED_AT_ONCE = 32 };
    memset(work->outputs[0], 0, work->rows * sizeof(F64));
    for (size_t first = 0; first < work->count; first += FETCHED_AT_ONCE) {
        const size_t count = MIN(work->count - first, FETCHED_AT_ONCE);
        const RankedKeys *runs[FETCHED_AT_ONCE];
        size_t long_count = 0;
        for (size_t i = 0; i < count; i++) {
            const OpenRun *open = work->items[first + i].state;
            runs[long_count] = &open->many;
            long_count += open->is_long;
        }
        ranked_keys_prefetch(runs, long_count);
        for (size_t i = 0; i < count; i++)
            if (!follow_runs(self->stage, work, sequence_walk(work, first + i)))
                return fail_no_memory(err);
    }
    return true;
}

static void free_run(void *state)
{
    OpenRun *run = state;
    if (run->is_long)
        ranked_keys_free(&run->many);
}

Sequencer run_quantile_sequencer(void)
{
    return (Sequencer){run, sizeof(OpenRun), .free_state = free_run};
}
