/* number/time_format.h: times in a strptime format, whatever TZ and the locale say. */
#pragma once

#include "base/arena.h"
#include "number/number_text.h"

struct Instant; /* kernels/text/parse_time.h */

/* A format as strptime takes it, which knows no fractions. */
typedef struct {
    const char *whole_seconds;   /* without ".%f" */
    const char *before_fraction; /* up to ".%f"; NULL if there is no %f */
} TimePattern;

typedef struct {
    const char *text; /* as the user wrote it */
    TimePattern usual;
    TimePattern end_of_day; /* with 24 in place of the hour, since strptime takes none above 23 */
    char fraction_mark;     /* the punctuation just before %f, or NUL */
    bool counts_days;       /* %j stands for the month and the day */
    bool has_clock, has_offset;
    uint64_t digit_runs;  /* bit n: fields that touch, as in %H%M, take n digits together */
    size_t gaps;          /* how often only blanks part two numbers, as in "%Y %H" */
    size_t number_length; /* the length of a time that also reads as a number, as with %Y%m%d; else 0 */
} TimeFormat;

/* Refuses, as ERROR_USAGE, a format that would give wrong times, such as %Y-%M-%d. */
MUST_CHECK bool time_format_make(Arena *arena, const char *text, const TimeFormat **format, Error *err);

/* As `time_format_make`, for a format that is not given by --time-format: the error does not name the format. */
MUST_CHECK bool time_format_read(Arena *arena, const char *text, const TimeFormat **format, Error *err);

/* Reads all of `text` as if it were in UTC, unless it has an offset. Fields that the format lacks are taken from
 * 1970-01-01T00:00:00. The text may leave out the fraction and its mark. */
bool time_format_parse(const TimeFormat *format, const char *text, size_t length, struct Instant *instant);

/* Whether the digits of a time without its fraction are grouped as the format asks, which strptime does not check. */
bool time_format_fits_digits(const TimeFormat *format, const char *text);
