/* formats/text/cell_value.h: the text of one cell, read as a value. */
#pragma once

#include "base/error.h"
#include "batch/dialect.h"
#include "number/time_format.h"
#include "schema/layout.h"

typedef struct {
    NumberStyle numbers;
    const TimeFormat *times; /* NULL for ISO 8601 */
} CellStyle;

/* Like `parse_value`, but in `style`, and with blanks allowed around the number. */
ParseResult cell_parse(NumberStyle style, ScalarType type, const char *text, size_t length, void *value);

/* Like `parse_iso_time`, but in `format` unless that is NULL, and with blanks allowed around the time. */
ParseResult cell_parse_time_in(const TimeFormat *format, const char *text, size_t length, NUMBER *seconds);

/* Like `parse_timestamp`, in `format` and with blanks allowed; a failure is ERROR_DATA. `err` may be NULL. */
MUST_CHECK bool cell_parse_timestamp(const TimeFormat *format, const char *text, size_t length, TimeUnit unit,
                                     void *count, Error *err);

/* Reads `text` from the command line as a value of `leaf`, which is a number or a timestamp. */
MUST_CHECK bool cell_parse_argument(const Leaf *leaf, const char *text, void *value, Error *err);

/* Whether a cell that is not a number says that there is none: blanks alone, NA, N/A, null or NULL. */
bool cell_means_missing(const char *text, size_t length);

/* Fails if text of `length` is too long for char[size]. `err` may be NULL. */
MUST_CHECK bool cell_fits_char(const char *text, size_t length, size_t size, Error *err);

/* Ends a message that stops at `"03/01/2024" is not`. */
void cell_name_time_format(const TimeFormat *format, Error *err);
