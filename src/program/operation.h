/* program/operation.h: the table of kernels/value/operations.h, as data. */
#pragma once

#include "schema/scalar.h"

typedef enum {
    OP_CAST,
    OP_SELECT, /* (a, b, flag): a where the flag is set */
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_DIFFERS, /* compares as keys do: NaN equals NaN */
    OP_ADD,
    OP_SUB,
    OP_ADD_WRAPPED,
    OP_SUB_WRAPPED,
    OP_ADD_OVERFLOWS,
    OP_SUB_OVERFLOWS,
    OP_MUL_OVERFLOWS,
    OP_MUL,
    OP_MOD,
    OP_NEGATE,
    OP_ABS,
    OP_SQRT,
    OP_ROUND,
    OP_ROUND_TO,     /* (a, decimals) */
    OP_INTEGER_BITS, /* a whole number, wrapped into an i64 */
    OP_FLOOR,        /* (a, step) */
    OP_CEIL,
    OP_IS_NAN,
    OP_IS_MINUS_ZERO,
    OP_IS_LOST,
    OP_IS_EXACT,
    OP_TRIM,       /* 2.0 becomes 2 */
    OP_FITS_I64,   /* takes a trimmed NUMBER, as a cast from NUMBER to an integer does */
    OP_FITS_U64,   /* takes a trimmed NUMBER */
    OP_TO_SECONDS, /* (ticks, their decimals) */
    OP_TO_TICKS,   /* (seconds, decimals) */
    OP_TO_DECIMAL, /* (a, decimals): rounds an f64 to an exact number */
    OP_BIT_AND,
    OP_BIT_OR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_XOR,
    OP_MIN,
    OP_MAX,
    OP_RATIO,
    OP_CHANGE,
    OP_CONTAINS,
    OP_STARTS_WITH,
    OP_ULPS, /* means nothing for NaN */
    OP_MEAN, /* (total, count) */

    OP_IN_SET, /* (a, set): see kernels/value/set.h. It and the next group take a table */

    /* The rows of kernels/value/time_operations.h: (time, step, zone). Steps are in the order of StepUnit, and parts in
       that of TimePart. */
    OP_FLOOR_SECONDS,
    OP_FLOOR_WEEKS,
    OP_FLOOR_MONTHS,
    OP_CEIL_SECONDS,
    OP_CEIL_WEEKS,
    OP_CEIL_MONTHS,
    OP_YEAR,
    OP_MONTH,
    OP_DAY,
    OP_HOUR,
    OP_MINUTE,
    OP_WEEKDAY,
    OP_START_OF_DATE,

    /* The rows of kernels/value/math_operations.h come last. */
    OP_LOG,
    OP_LOG2,
    OP_LOG10,
    OP_EXP,
    OP_POW,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_ATAN2,
    OP_HYPOT,
} Operator;

typedef struct {
    Operator op;
    ScalarType operand;
    ScalarType result;
    unsigned arity;
    const char *function; /* its name in kernels/value/operations.h */
} Operation;

static inline bool operator_is_math(Operator op)
{
    return op >= OP_LOG;
}

/* Whether the last operand is a constant STRING that holds a set or a zone. */
static inline bool operator_takes_table(Operator op)
{
    return op >= OP_IN_SET && op <= OP_START_OF_DATE;
}

/* All the operations, in the order of their tables. The CPU's loops have the same order. */
extern const Operation operations[];

/* NULL if the table has no such operation. With `result` TYPE_COUNT, any result type will do. */
const Operation *operation_find(Operator op, ScalarType operand, ScalarType result);
