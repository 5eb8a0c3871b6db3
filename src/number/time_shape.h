/* number/time_shape.h: columns of times, a vector at a time.
 *
 * Neighbouring times mostly have their fields in the same places. That layout is their shape. It is learnt from one
 * cell, and all the cells that have it are then read without a branch:
 *
 *     10/Oct/2023:13:55:36 +0000       has the shape       99/Mon/9999:99:99:99 s9999
 *
 * A shape reads only what `read_instant` or `time_format_parse` would read in the same way. It leaves them the odd
 * times, such as leap seconds and 24:00.
 */
#pragma once

#include "number/time_format.h"

enum { SHAPE_BYTES = 40, SHAPED_ROWS = 64, MOST_SHAPE_DECIMALS = 9 };

typedef enum {
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_OFFSET_HOURS,
    FIELD_OFFSET_MINUTES,
    FIELD_FRACTION, /* the last one that has digits */
    FIELD_OFFSET_SIGN,
    FIELD_MONTH_NAME,
    FIELD_WEEKDAY_NAME,
    FIELD_AM_OR_PM,
    TIME_FIELD_COUNT
} TimeField;

typedef struct {
    U8 start, length; /* the length is 0 if the shape lacks the field */
} FieldPlace;

typedef struct {
    size_t length;
    U8 pattern[SHAPE_BYTES], slack[SHAPE_BYTES]; /* a cell's byte XOR its `pattern` must be at most its `slack` */
    FieldPlace fields[TIME_FIELD_COUNT];
    U8 month; /* of a shape with no field for it: a month's full name is part of the pattern */
    bool has_short_year, has_offset;
} TimeShape;

/* The members of an Instant (kernels/text/parse_time.h) for some cells. */
typedef struct {
    I64 seconds[SHAPED_ROWS];
    U64 fractions[SHAPED_ROWS], decimals[SHAPED_ROWS]; /* set only if the shape has a fraction */
} ShapedTimes;

static inline bool time_shape_has_clock(const TimeShape *shape)
{
    return shape->fields[FIELD_HOUR].length || shape->fields[FIELD_MINUTE].length || shape->fields[FIELD_SECOND].length;
}

extern const char *const MONTH_NAMES[12], *const WEEKDAY_NAMES[7], *const AM_AND_PM[2]; /* in lower case */

/* Learns the shape of a time in `format`, or in ISO 8601 if that is NULL. The first and last `margin` bytes of the cell
 * are no part of the time, as quotes are not. False if the cell has no shape that vectors can read. */
bool time_shape_learn(const TimeFormat *format, STRING cell, size_t margin, TimeShape *shape);

/* time_vectors.c: reads up to SHAPED_ROWS cells, and returns a bit for each that is a time of that shape. The
 * conditions of number_vectors.h apply. SHAPE_BYTES must be readable at the start of each cell. */
U64 time_shape_read(const TimeShape *shape, const uint8_t *text, const Span *cells, size_t count, ShapedTimes *times);
