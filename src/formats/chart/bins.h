/* formats/chart/bins.h: the least and greatest values of columns in each stretch of an axis, in fixed memory.
 *
 * The length of the axis is not known until the last row. So a bin's width is a power of two, and whenever a row lies
 * too far from the others, the width doubles and neighbouring bins merge. What the bins hold in the end does not depend
 * on the order of the rows, or on how they came in batches.
 */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

enum { BIN_COUNT = 4096 }; /* the rows span at least half of them, which is more than a chart has steps across */

/* Some values of one column. */
typedef struct {
    F64 low, high; /* of the finite ones; `low` is above `high` if there are none */
    bool has_minus_inf, has_plus_inf;
} Range;

#define EMPTY_RANGE ((Range){INFINITY, -INFINITY, false, false})

static inline bool range_has_finite(Range range)
{
    return range.low <= range.high;
}

/* Column 0 has the rows' positions on the axis. */
typedef struct {
    size_t column_count;
    Range *ranges;   /* BIN_COUNT for each column; bin n is at n modulo BIN_COUNT */
    Range *spare;    /* one column's worth, for merging */
    F64 scale;       /* position x is in bin floor(x * scale) */
    F64 first, last; /* the bins in use */
} Bins;

Bins bins_make(Arena *arena, size_t column_count);

/* Adds rows. `values` has `count` for each column in turn. A missing value is NaN, and a row with no position is left
 * out. The first position of all must be near 0, so that the numbers of the bins stay small. */
void bins_add(Bins *bins, const F64 *values, size_t count);

/* All of a column's values. */
Range bins_range(const Bins *bins, size_t column);

/* Divides a column among `count` steps. The first step is at the least position and the last at the greatest. */
void bins_steps(const Bins *bins, size_t column, size_t count, Range *steps);

/* As `bins_steps` for the positions, where a line breaks at each step that has a position but no value. A hole gets
 * such a step too, so that no values are made up across it. A hole is a stretch with no rows that is many times longer
 * than the median one. */
void bins_position_steps(const Bins *bins, size_t count, Range *steps);

/* Where a position lies on an axis that spans `axis`, from 0 to 1. */
static inline F64 axis_fraction(Range axis, F64 position)
{
    return axis.low < axis.high ? (position - axis.low) / (axis.high - axis.low) : 0.5;
}
