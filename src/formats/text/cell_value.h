/* formats/text/cell_value.h: the text of one cell, read as a value. */
#pragma once

#include "base/error.h"
#include "batch/dialect.h"
#include "number/local_time.h"
#include "schema/layout.h"

typedef struct {
    NumberStyle numbers;
    const TimeFormat *times; /* NULL for ISO 8601 */
    const Zone *zone;        /* of the times that have no offset; NULL for UTC */
} CellStyle;

static inline TimeStyle cell_time_style(CellStyle style)
{
    return (TimeStyle){style.times, style.zone};
}

/* Like `parse_value`, but in `style`, and with blanks allowed around the number. */
ParseResult cell_parse(NumberStyle style, ScalarType type, const char *text, size_t length, void *value);

/* Like `parse_local_time` with no unit, but with blanks allowed around the time. */
ParseResult cell_parse_local_time(TimeStyle style, const char *text, size_t length, NUMBER *seconds,
                                  BOOL *is_near_repeat);

/* The same in UTC, which is enough to tell whether a cell is a time. */
ParseResult cell_parse_time_in(const TimeFormat *format, const char *text, size_t length, NUMBER *seconds);

/* Like `parse_local_time`, but with blanks allowed, and an integer is a count of `unit`. A failure is ERROR_DATA. `err`
 * may be NULL. */
MUST_CHECK bool cell_parse_timestamp(TimeStyle style, const char *text, size_t length, TimeUnit unit, void *count,
                                     BOOL *is_near_repeat, Error *err);

/* Reads `text` from the command line as a value of `leaf`, which is a number or a timestamp. */
MUST_CHECK bool cell_parse_argument(const Leaf *leaf, const Zone *zone, const char *text, void *value, Error *err);

/* Whether a cell that is not a number says that there is none: blanks alone, NA, N/A, null or NULL. */
bool cell_means_missing(const char *text, size_t length);

/* Fails if text of `length` is too long for char[size]. `err` may be NULL. */
MUST_CHECK bool cell_fits_char(const char *text, size_t length, size_t size, Error *err);

/* Ends a message that stops at `"03/01/2024" is not`. */
void cell_name_time_format(const TimeFormat *format, Error *err);
