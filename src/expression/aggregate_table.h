/* expression/aggregate_table.h: the aggregates. One row of the table in aggregate_table.c gives `sum(x)`, `cumsum(x)`,
 * `rolling_sum(x, ...)`, `--agg sum:x` and `scan --op sum`. */
#pragma once

#include "batch/slot.h"
#include "expression/term.h"

typedef enum {
    FORM_RUN = 1,     /* sum(x) */
    FORM_RUNNING = 2, /* cumsum(x); the bare name, if the aggregate has no other form */
    FORM_ROLLING = 4, /* rolling_sum(x, n) and rolling_sum(x, span, t) */
    ALL_FORMS = FORM_RUN | FORM_RUNNING | FORM_ROLLING,
} AggregateForm;

/* What an aggregate makes of its `x`. */
typedef enum {
    TAKES_NUMBERS,
    TAKES_NUMBERS_OR_TIMES,
    TAKES_NUMBERS_OR_SECONDS, /* numbers or times, and its result may lie between two days */
    TAKES_PRESENCE,           /* it needs only `has_value` */
    TAKES_ANYTHING,           /* its result is one of the values, as it is */
} AggregateTakes;

/* The argument after `x`. */
typedef enum {
    SECOND_NONE,
    SECOND_FRACTION, /* a constant from 0 to 1 */
    SECOND_WEIGHT,   /* an f64 from 0 to 1 for each row; or a half-life, and then a time */
    SECOND_TIME,     /* a time or a number that is never missing, and does not fall */
    SECOND_RESULT,   /* the result is one of these values, as it is */
} AggregateSecond;

typedef struct {
    Term x, second;
    Value has_value; /* `x` is neither missing nor NaN */
    F64 fraction;
} AggregateOperands;

typedef struct {
    const char *name;
    const char *arguments; /* for messages; a window's come after them */
    unsigned forms;
    AggregateTakes takes;
    AggregateSecond second;
    /* The result over the context's coverage. It has none of the operands' checks. */
    Term (*build)(const BuildContext *context, const AggregateOperands *operands);
} Aggregate;

/* Ends with a row that has no name. */
extern const Aggregate aggregates[];

/* The aggregate of exactly that name, or NULL. */
const Aggregate *aggregate_find(const char *name);

/* Whether the aggregate has that form, and takes nothing but `x`. */
static inline bool aggregate_is_simple(const Aggregate *aggregate, AggregateForm form)
{
    return aggregate->forms & form && aggregate->second == SECOND_NONE;
}

/* Whether the aggregate needs its `x` to be a number or a time. */
static inline bool aggregate_parses(const Aggregate *aggregate)
{
    return aggregate->takes != TAKES_PRESENCE && aggregate->takes != TAKES_ANYTHING;
}

/* Whether the aggregate is the sum or the mean. */
bool aggregate_adds_up(const Aggregate *aggregate);

/* The function that is one form of an aggregate. */
Function aggregate_function(Arena *arena, const Aggregate *aggregate, AggregateForm form);

/* How to read an untyped `x`, if the result is wanted for `use`. */
FieldUse aggregate_use(const Aggregate *aggregate, FieldUse use);

/* Makes `x` what the aggregate takes, or refuses it. */
Term aggregate_operand(const BuildContext *context, const Aggregate *aggregate, Term x);
