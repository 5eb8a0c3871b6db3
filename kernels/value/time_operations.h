/* kernels/value/time_operations.h: the operations that follow a zone's calendar and clock.
 *
 * A row of the table is (operation, expression over `a`, `b` and `table`). `a` is a time, and the result is a NUMBER
 * that is lost if `a` is outside the years 0 to 9999. The third operand is a constant STRING of a ZoneTable's bytes, or
 * an empty one for UTC. So a back end carries the table as it does any text.
 */
#pragma once

#include "kernels/value/number_functions.h"
#include "kernels/value/zone.h"

#define MAX_STEP_SECONDS ((I64)DAYS_BEFORE_10000 * DAY_SECONDS) /* as long as MAX_STEP_YEARS */

enum { MAX_STEP_YEARS = 10000 };

typedef enum { PART_YEAR, PART_MONTH, PART_DAY, PART_HOUR, PART_MINUTE, PART_WEEKDAY } TimePart;

/* Rounds a time down or up to an instant. False unless that is in the years 0 to 9999. */
PORTABLE bool time_as_instant(NUMBER time, bool upward, I64 *instant)
{
    U64 rest = 0;
    if (time.tag > NUMBER_MAX_DECIMALS)
        return false;
    *instant = time.tag ? divide_down((I64)time.bits, (I64)power_of_ten(time.tag), &rest) : (I64)time.bits;
    *instant += upward && rest;
    return *instant >= (I64)-DAYS_BEFORE_1970 * DAY_SECONDS &&
           *instant < (I64)(DAYS_BEFORE_10000 - DAYS_BEFORE_1970) * DAY_SECONDS;
}

PORTABLE const ZoneTable *zone_in_operand(STRING zone)
{
    return zone.length ? (const ZoneTable *)zone.bytes : (const ZoneTable *)0;
}

/* Any other step, such as one with a fraction of a second, is the same in every zone. */
PORTABLE bool step_follows_clock(NUMBER step)
{
    return !step.tag && (I64)step.bits > 0 && (I64)step.bits <= MAX_STEP_SECONDS;
}

/* As `zone_floor` or `zone_ceil`, for any time and step. */
PORTABLE_LARGE NUMBER time_multiple(const ZoneTable *table, NUMBER time, StepUnit unit, NUMBER step, bool upward)
{
    NUMBER size = step.tag ? number_whole(step) : step;
    I64 instant;
    if (!step_follows_clock(size))
        return number_multiple(time, step, upward);
    if (!time_as_instant(time, upward, &instant))
        return number_make(0, NUMBER_LOST);
    return number_make((U64)(upward ? zone_ceil(table, instant, unit, (I64)size.bits)
                                    : zone_floor(table, instant, unit, (I64)size.bits)),
                       0);
}

PORTABLE NUMBER clock_part(I64 clock, TimePart part)
{
    U64 second, days_since_monday;
    I64 days = divide_down(clock, DAY_SECONDS, &second);
    if (part == PART_HOUR || part == PART_MINUTE)
        return number_make(part == PART_HOUR ? second / 3600 : second / 60 % 60, 0);
    if (part == PART_WEEKDAY) {
        divide_down(days - FIRST_MONDAY, 7, &days_since_monday);
        return number_make(days_since_monday + 1, 0);
    }
    Date date = date_of_days(days);
    return number_make(part == PART_YEAR ? (U64)date.year : part == PART_MONTH ? date.month : date.day, 0);
}

PORTABLE_LARGE NUMBER time_part(const ZoneTable *table, NUMBER time, TimePart part)
{
    I64 instant;
    return time_as_instant(time, false, &instant) ? clock_part(instant + zone_period_at(table, instant).offset, part)
                                                  : number_make(0, NUMBER_LOST);
}

/* The instant at which a date starts, given its midnight as a clock. A date that is out of range is left as it is. */
PORTABLE_LARGE NUMBER start_of_date(const ZoneTable *table, NUMBER midnight)
{
    I64 clock;
    return time_as_instant(midnight, false, &clock) ? number_make((U64)zone_find_clock(table, clock).instant, 0)
                                                    : midnight;
}

/* clang-format off */

#define FOR_EACH_TIME_OPERATION(TIMED) \
    TIMED(FLOOR_SECONDS, time_multiple(table, a, STEP_OF_SECONDS, b, false)) \
    TIMED(FLOOR_WEEKS,   time_multiple(table, a, STEP_OF_WEEKS,   b, false)) \
    TIMED(FLOOR_MONTHS,  time_multiple(table, a, STEP_OF_MONTHS,  b, false)) \
    TIMED(CEIL_SECONDS,  time_multiple(table, a, STEP_OF_SECONDS, b, true)) \
    TIMED(CEIL_WEEKS,    time_multiple(table, a, STEP_OF_WEEKS,   b, true)) \
    TIMED(CEIL_MONTHS,   time_multiple(table, a, STEP_OF_MONTHS,  b, true)) \
    TIMED(YEAR,          time_part(table, a, PART_YEAR)) \
    TIMED(MONTH,         time_part(table, a, PART_MONTH)) \
    TIMED(DAY,           time_part(table, a, PART_DAY)) \
    TIMED(HOUR,          time_part(table, a, PART_HOUR)) \
    TIMED(MINUTE,        time_part(table, a, PART_MINUTE)) \
    TIMED(WEEKDAY,       time_part(table, a, PART_WEEKDAY)) \
    TIMED(START_OF_DATE, start_of_date(table, a))

#define DEFINE_TIMED(op, expression) \
    PORTABLE NUMBER op##_OF_TIME(NUMBER a, NUMBER b, STRING zone) \
    { \
        const ZoneTable *table = zone_in_operand(zone); \
        (void)b; \
        return expression; \
    }

/* clang-format on */

FOR_EACH_TIME_OPERATION(DEFINE_TIMED)
