/* formats/join/spelling.h: the text of a value that --every adds, written as the column's own cells are. */
#pragma once

#include "batch/input_request.h"
#include "kernels/value/number_math.h"
#include "number/zone.h"

enum { SPELLING_MAX = 256 };

typedef struct {
    const TimeFormat *format; /* NULL for ISO 8601 */
    const Zone *zone;
    bool decimal_comma;
    TimeUnit unit; /* of a declared timestamp, whose cells may be bare counts */
} ColumnSpelling;

/* How a neighbour's cell writes its time in ISO 8601. */
typedef struct {
    bool is_count;             /* it is no ISO time, but a count of the column's unit */
    char date_mark, time_mark; /* within the date, and after it; the second is NUL for a date alone */
    bool has_seconds, has_offset;
    size_t decimals;
} TimeShape;

TimeShape time_shape_of(STRING cell);

/* These write at most SPELLING_MAX bytes, and return the end. */
char *spell_number(const ColumnSpelling *column, NUMBER number, char *out);

/* What `shape` leaves out is still written if the time needs it. So is an offset, under --tz. A time that
 * --time-format cannot express is written in ISO 8601. */
char *spell_time(const ColumnSpelling *column, TimeShape shape, NUMBER time, char *out);

/* An exact time as a count of `unit`, which must be whole and fit. */
static inline I64 time_in_unit(NUMBER time, TimeUnit unit)
{
    time = time.tag > unit_decimals(unit) ? number_trimmed(time) : time;
    return unit == UNIT_D ? (I64)time.bits / DAY_SECONDS : (I64)number_scaled(time, unit_decimals(unit));
}
