/* kernels/value/scalar_types.h: names for the types of values.h, and what their parsers and printers agree on. */
#pragma once

#include "kernels/value/values.h"

typedef enum {
    TYPE_BOOL,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_CHAR,   /* text of a fixed size, padded with NULs */
    TYPE_STRING, /* text of any length */
    TYPE_NUMBER, /* a CSV column with no declared type; no schema can name it */
    TYPE_COUNT,
} ScalarType;

/* The unit of a timestamp, which is an i64 count of units since 1970 UTC. */
typedef enum { UNIT_NONE, UNIT_D, UNIT_S, UNIT_MS, UNIT_US, UNIT_NS, UNIT_COUNT } TimeUnit;

enum { DAY_SECONDS = 86400 };
enum { DAYS_BEFORE_1970 = 719528 }; /* from the first day of the year 0 */

/* The decimals of a second that `unit` resolves: 3 for ms, and 0 for seconds and days. */
PORTABLE unsigned unit_decimals(TimeUnit unit)
{
    return unit > UNIT_S ? 3 * (unit - UNIT_S) : 0;
}

typedef enum {
    PARSE_OK,
    PARSE_SYNTAX,       /* not a number */
    PARSE_FRACTION,     /* a number, but an integer was asked for (nan and inf too) */
    PARSE_RANGE,        /* too large for the type; a float result is still set, to the infinity it rounds to */
    PARSE_SKIPPED_TIME, /* a local time that its zone's clocks skipped */
} ParseResult;

enum {
    VALUE_TEXT_MAX = 48,                  /* bytes that `print_value` may write */
    MAX_PRECISION = 100,                  /* the most decimals that `print_fixed` takes */
    FIXED_TEXT_MAX = 320 + MAX_PRECISION, /* bytes that `print_fixed` may write */
};
