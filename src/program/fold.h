/* program/fold.h: the table of kernels/value/folds.h, as data. */
#pragma once

#include "schema/scalar.h"

typedef enum {
    FOLD_FIRST,
    FOLD_LAST,
    FOLD_LATEST, /* the last value whose flag is set; the run's first value if none is */
    FOLD_LENGTH, /* the rows in the run; ignores its operand */
    FOLD_SUM,
    FOLD_SUM_WRAPPED,
    FOLD_SUM_ROUNDED, /* an f64 sum, for where FOLD_SUM could overflow */
    FOLD_XOR,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_MEAN, /* -0 if there is no value */
    FOLD_PRODUCT,
    FOLD_VARIANCE,  /* -1 below two values */
    FOLD_SMOOTH,    /* an exponential moving average, whose second operand is each value's weight */
    FOLD_SINCE_MIN, /* how many rows have come since the first that has the least value */
    FOLD_SINCE_MAX,
    FOLD_USER, /* in no table: the user gives the step that combines states (routine.h) */
} FoldKind;

/* Whether the fold yields one row's value unchanged, chosen without looking at the values. */
static inline bool fold_picks_row(FoldKind kind)
{
    return kind == FOLD_FIRST || kind == FOLD_LAST || kind == FOLD_LATEST;
}

static inline bool fold_is_sum(FoldKind kind)
{
    return kind == FOLD_SUM || kind == FOLD_SUM_WRAPPED || kind == FOLD_SUM_ROUNDED;
}

/* Whether the fold of floats may round differently when its rows are grouped differently. */
static inline bool fold_rounds(FoldKind kind)
{
    return fold_is_sum(kind) || (kind >= FOLD_MEAN && kind <= FOLD_SMOOTH) || kind == FOLD_USER;
}

/* The type of the fold's second operand; TYPE_COUNT if it has none. */
static inline ScalarType fold_second_type(FoldKind kind)
{
    return kind == FOLD_LATEST ? TYPE_BOOL : kind == FOLD_SMOOTH ? TYPE_F64 : TYPE_COUNT;
}

/* Whether the fold can be taken over windows. The others get no code for that. */
static inline bool fold_slides(FoldKind kind)
{
    return kind == FOLD_SUM || (kind >= FOLD_MIN && kind != FOLD_SMOOTH);
}

typedef struct Routine Routine;

typedef struct {
    FoldKind kind;
    ScalarType operand; /* for FOLD_USER: f64 if any member is, else u64 */
    ScalarType result;
    size_t state_size; /* a state needs no more alignment than a U64 */
    const char *name;  /* its functions in kernels/value/folds.h are LIFT_, COMBINE_ and FINISH_ before this name */
    const Routine *combine; /* for FOLD_USER, which has no name; else NULL */
} Fold;

/* All the folds, in the order of kernels/value/folds.h. The CPU's loops have the same order. */
extern const Fold folds[];

/* NULL if the table has no such fold. A fold that only moves or combines bits serves every type of its size, and then
 * yields that type. */
const Fold *fold_find(FoldKind kind, ScalarType operand);
