#include "formats/chart/bins.h"

#include <math.h>
#include <sys/param.h>

static const F64 FINEST_SCALE = 0x1p32; /* bins narrower than a nanosecond */

static void clear(Range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ranges[i] = EMPTY_RANGE;
}

static void merge(Range *into, Range other)
{
    *into = (Range){MIN(into->low, other.low), MAX(into->high, other.high), into->has_minus_inf || other.has_minus_inf,
                    into->has_plus_inf || other.has_plus_inf};
}

static size_t index_of(I64 bin)
{
    return (U64)bin % BIN_COUNT;
}

Bins bins_make(Arena *arena, size_t column_count)
{
    Bins bins = {.column_count = column_count,
                 .ranges = ARENA_NEW(arena, Range, column_count * BIN_COUNT),
                 .spare = ARENA_NEW(arena, Range, BIN_COUNT),
                 .scale = FINEST_SCALE,
                 .first = INFINITY,
                 .last = -INFINITY};
    clear(bins.ranges, column_count * BIN_COUNT);
    return bins;
}

static void double_width(Bins *bins)
{
    for (size_t column = 0; column < bins->column_count; column++) {
        Range *ranges = bins->ranges + column * BIN_COUNT;
        I64 first = (I64)bins->first, count = (I64)bins->last - first + 1;
        for (I64 i = 0; i < count; i++) {
            bins->spare[i] = ranges[index_of(first + i)];
            ranges[index_of(first + i)] = EMPTY_RANGE;
        }
        for (I64 i = 0; i < count; i++)
            merge(&ranges[index_of((first + i) >> 1)], bins->spare[i]);
    }
    bins->scale /= 2;
    bins->first = floor(bins->first / 2);
    bins->last = floor(bins->last / 2);
}

/* The bin of a position, after any merging that it takes to have one. */
static F64 take_bin(Bins *bins, F64 position)
{
    F64 bin = floor(position * bins->scale);
    for (; MAX(bin, bins->last) - MIN(bin, bins->first) >= BIN_COUNT; bin = floor(bin / 2))
        double_width(bins);
    bins->first = MIN(bin, bins->first);
    bins->last = MAX(bin, bins->last);
    return bin;
}

/* A comparison with NaN is false, so missing values change nothing. */
static void add_values(Range *range, const F64 *values, size_t count)
{
    enum { LANES = 4 }; /* so that each comparison need not wait for the last */
    F64 low[LANES] = {range->low, INFINITY, INFINITY, INFINITY},
        high[LANES] = {range->high, -INFINITY, -INFINITY, -INFINITY};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            low[lane] = MIN(values[done + lane], low[lane]);
            high[lane] = MAX(values[done + lane], high[lane]);
        }
    }
    F64 least = MIN(MIN(low[0], low[1]), MIN(low[2], low[3])), most = MAX(MAX(high[0], high[1]), MAX(high[2], high[3]));
    if (least == -INFINITY || most == INFINITY) {
        done = 0;
    } else {
        range->low = least;
        range->high = most;
    }
    for (; done < count; done++) {
        F64 value = values[done];
        if (isinf(value)) {
            *(value < 0 ? &range->has_minus_inf : &range->has_plus_inf) = true;
        } else {
            range->low = MIN(value, range->low);
            range->high = MAX(value, range->high);
        }
    }
}

void bins_add(Bins *bins, const F64 *values, size_t count)
{
    for (size_t row = 0, end; row < count; row = end) {
        end = row + 1;
        if (isnan(values[row]))
            continue;
        F64 bin = take_bin(bins, values[row]), start = bin / bins->scale, stop = (bin + 1) / bins->scale;
        while (end < count && values[end] >= start && values[end] < stop)
            end++;
        for (size_t column = 0; column < bins->column_count; column++)
            add_values(&bins->ranges[column * BIN_COUNT + index_of((I64)bin)], values + column * count + row,
                       end - row);
    }
}

Range bins_range(const Bins *bins, size_t column)
{
    Range all = EMPTY_RANGE;
    for (size_t i = 0; i < BIN_COUNT; i++)
        merge(&all, bins->ranges[column * BIN_COUNT + i]);
    all.low += 0.0; /* -0 becomes 0: which of them a range keeps depends on the order of its values */
    all.high += 0.0;
    return all;
}

void bins_steps(const Bins *bins, size_t column, size_t count, Range *steps)
{
    Range axis = bins_range(bins, 0);
    clear(steps, count);
    for (size_t i = 0; i < BIN_COUNT; i++)
        if (range_has_finite(bins->ranges[i]))
            merge(&steps[lround(axis_fraction(axis, bins->ranges[i].low) * (F64)(count - 1))],
                  bins->ranges[column * BIN_COUNT + i]);
}

/* The median distance from one step that has rows to the next. */
static size_t median_distance(const Range *steps, size_t count)
{
    uint16_t occurrences[BIN_COUNT] = {0};
    size_t total = 0, distance = 0;
    for (size_t step = 1, last = 0; step < count; step++) {
        if (range_has_finite(steps[step])) {
            occurrences[step - last]++;
            total++;
            last = step;
        }
    }
    for (size_t passed = 0; total && passed <= total / 2;)
        passed += occurrences[++distance];
    return distance;
}

void bins_position_steps(const Bins *bins, size_t count, Range *steps)
{
    enum { HOLE_FACTOR = 6 }; /* a long weekend among working days is no hole */
    bins_steps(bins, 0, count, steps);
    size_t longest = HOLE_FACTOR * median_distance(steps, count);
    for (size_t step = 1, last = 0; step < count; step++) {
        if (!range_has_finite(steps[step]))
            continue;
        if (step - last > longest)
            steps[last + 1] = steps[last];
        last = step;
    }
}
