/* expression/aggregate.h: terms that are accumulated over runs, or over the coverage (coverage.h) of their context. An
 * aggregate skips missing values and NaN, and is missing until it has seen another value. It drops its operand's
 * pending checks, so the caller must apply those first. */
#pragma once

#include "expression/term.h"

/* The term at one row of the run. FOLD_FIRST and FOLD_LAST take that row even if its value is missing. FOLD_LATEST
 * takes the latest row where `flag` is true. */
Term aggregate_pick(const BuildContext *context, FoldKind kind, Term term, Value flag);

/* Whether `flag` has been true in the run. */
Value aggregate_any(const BuildContext *context, Value flag);

/* How often `flag` has been true in the run. */
Value aggregate_count(const BuildContext *context, Value flag);

/* The total of a number with no unit. `kind` is FOLD_SUM, FOLD_SUM_WRAPPED or FOLD_XOR; only FOLD_SUM widens the type.
 * While the result is missing, its value is 0. */
Term aggregate_total(const BuildContext *context, FoldKind kind, Term term);

/* The least or greatest of numbers or of times. `kind` is FOLD_MIN or FOLD_MAX. */
Term aggregate_extreme(const BuildContext *context, FoldKind kind, Term term);

/* The mean of numbers or of times. */
Term aggregate_mean(const BuildContext *context, Term term);

/* The product of numbers, as an f64. */
Term aggregate_product(const BuildContext *context, Term term);

/* The variance of numbers, with n - 1 as the divisor. It is missing below two values. */
Term aggregate_variance(const BuildContext *context, Term term);

/* The square root of the variance. */
Term aggregate_deviation(const BuildContext *context, Term term);

/* The value that `fraction` of the numbers or times lie below, interpolated linearly. */
Term aggregate_quantile(const BuildContext *context, Term term, F64 fraction);

/* The exponential moving average of numbers. `alpha` is an f64: each value's weight. */
Term aggregate_smoothed(const BuildContext *context, Term term, Term alpha);

/* The term at the latest row that `has_value`; the row's own until there is one. */
Term aggregate_filled(const BuildContext *context, Term term, Value has_value);

/* The term at the first row from this one on that `has_value`; the row's own if there is none. */
Term aggregate_filled_back(const BuildContext *context, Term term, Value has_value);

/* The number where it `has_value`; elsewhere the straight line in `time` between the nearest rows that do. */
Term aggregate_interpolated(const BuildContext *context, Term term, Term time, Value has_value);

/* `wanted` at the first row where `term` is least or greatest. `kind` is FOLD_MIN or FOLD_MAX. */
Term aggregate_at_extreme(const BuildContext *context, FoldKind kind, Term term, Term wanted);
