/* program/fold.h: the table of kernels/value/folds.h, as data. */
#pragma once

#include "schema/scalar.h"

typedef enum {
    FOLD_FIRST,
    FOLD_LAST,
    FOLD_LATEST, /* the last value whose flag is set; if there is none, the first */
    FOLD_LENGTH, /* of the run; it does not look at its operand */
    FOLD_SUM,
    FOLD_SUM_WRAPPED,
    FOLD_SUM_ROUNDED, /* to f64, where SUM could fail */
    FOLD_XOR,
    FOLD_MIN,
    FOLD_MAX,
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

typedef struct {
    FoldKind kind;
    ScalarType operand;
    ScalarType result;
    size_t state_size; /* a state needs no more alignment than a U64 */
    const char *name;  /* in kernels/value/folds.h, after LIFT_, COMBINE_ and FINISH_ */
} Fold;

/* In the table's order, which the CPU's loops share. */
extern const Fold folds[];

/* NULL if there is none. A fold of plain bits is found for every type of their size, and then yields that type. */
const Fold *fold_find(FoldKind kind, ScalarType operand);
