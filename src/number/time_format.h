/* number/time_format.h: times in a strptime format, whatever TZ and the locale say. */
#pragma once

#include "base/arena.h"
#include "number/number_text.h"

typedef struct {
    const char *text;            /* as the user wrote it */
    const char *whole_seconds;   /* for strptime, which knows no fractions: the same without ".%f" */
    const char *before_fraction; /* the start of that; NULL if there is no %f */
    char fraction_mark;          /* the punctuation just before %f, or NUL */
    bool counts_days;            /* %j stands for the month and the day */
    uint64_t digit_runs;         /* bit n: fields that touch, as in %H%M, take n digits together */
    size_t number_length;        /* of its times, if they are numbers too, as with %Y%m%d; else 0 */
} TimeFormat;

/* Refuses, as ERROR_USAGE, a format that would give wrong times, such as %Y-%M-%d. */
MUST_CHECK bool time_format_make(Arena *arena, const char *text, const TimeFormat **format, Error *err);

/* Reads all of `text` as `parse_timestamp` does an ISO time, or with UNIT_NONE as `parse_iso_time` does. What the
 * format lacks is that of 1970-01-01T00:00:00Z. A fraction may be left out, with its mark. */
ParseResult time_format_parse(const TimeFormat *format, const char *text, size_t length, TimeUnit unit, void *value);
