/* kernels/value/zone.h: a time zone as a table, and steps that follow its clock.
 *
 * An *instant* is a count of seconds since 1970 UTC. A *clock* is what the zone's clocks show, counted in the same way:
 * the instant plus the offset. A *period* is the time between two changes of the offset.
 */
#pragma once

#include "kernels/value/calendar.h"

#define ZONE_FOREVER ((I64)1 << 60)
#define ZONE_START ((I64)-62091 * DAY_SECONDS) /* 1800: no offset has changed yet */
#define ZONE_CYCLE ((I64)47482 * DAY_SECONDS)  /* 2100: from here on, each era's changes are those of the one before */
#define ERA_SECONDS ((I64)ERA_DAYS * DAY_SECONDS)
#define ZONE_END (ZONE_CYCLE + ERA_SECONDS)

enum { ZONE_BUCKET_BITS = 23, ZONE_BUCKETS = 2640, MAX_ZONE_CHANGES = 4096 };

/* The instant is in halves, since a kernel's constants are aligned to 4 bytes only. */
typedef struct {
    U32 low;
    I32 high;
    I32 offset_before, offset;
} ZoneChange;

/* The first change is at -ZONE_FOREVER and the last at ZONE_FOREVER. Only the changes in use need to exist. Wherever a
 * function takes a table, NULL stands for UTC. */
typedef struct {
    U16 latest_change[ZONE_BUCKETS]; /* at each multiple of 2^ZONE_BUCKET_BITS seconds after ZONE_START */
    ZoneChange changes[MAX_ZONE_CHANGES];
} ZoneTable;

typedef struct {
    I64 start, end; /* instants; `end` is not in the period */
    I32 offset_before, offset, offset_after;
} ZonePeriod;

PORTABLE I64 instant_of_change(const ZoneChange *change)
{
    return (I64)((U64)change->high << 32 | change->low);
}

/* `instant` must be well within ZONE_FOREVER of 1970. */
PORTABLE ZonePeriod zone_period_at(const ZoneTable *table, I64 instant)
{
    ZonePeriod always = {-ZONE_FOREVER, ZONE_FOREVER, 0, 0, 0};
    if (!table)
        return always;
    I64 shift = instant < ZONE_END ? 0 : (instant - ZONE_CYCLE) / ERA_SECONDS * ERA_SECONDS, within = instant - shift;
    const ZoneChange *change =
        table->changes + table->latest_change[within < ZONE_START ? 0 : (within - ZONE_START) >> ZONE_BUCKET_BITS];
    while (instant_of_change(change + 1) <= within)
        change++;
    I64 start = instant_of_change(change);
    bool recurs = start > ZONE_CYCLE - 366 * DAY_SECONDS;
    ZonePeriod period = {recurs ? start + shift : start, instant_of_change(change + 1) + shift, change->offset_before,
                         change->offset, change[1].offset};
    return period;
}

typedef struct {
    I64 instant; /* the first at which the clocks show that time, or at which they skip it */
    bool is_skipped;
    bool is_near_repeat; /* they show it twice, or it comes no longer before that stretch than the stretch lasts */
} FoundClock;

/* No offset reaches a day, and no period is as short as two. So `clock` is in the period of a day before, or the next.
 */
PORTABLE FoundClock zone_find_clock(const ZoneTable *table, I64 clock)
{
    ZonePeriod period = zone_period_at(table, clock - DAY_SECONDS);
    FoundClock found = {clock - period.offset, false, false};
    if (found.instant < period.end) {
        found.is_near_repeat = found.instant >= period.end - 2 * (I64)(period.offset - period.offset_after);
        return found;
    }
    found.is_skipped = clock - period.offset_after < period.end;
    found.instant = found.is_skipped ? period.end : clock - period.offset_after;
    return found;
}

typedef enum { STEP_OF_SECONDS, STEP_OF_WEEKS, STEP_OF_MONTHS } StepUnit;

/* The multiple of the step at or before `clock`, or with `upward` at or after it. `size` is above 0, and counts months
 * or else seconds. Multiples count from 1970, and those of weeks from its first Monday. */
PORTABLE I64 clock_multiple(I64 clock, StepUnit unit, I64 size, bool upward)
{
    U64 rest;
    clock -= upward;
    if (unit != STEP_OF_MONTHS) {
        divide_down(clock - (unit == STEP_OF_WEEKS ? FIRST_MONDAY * DAY_SECONDS : 0), size, &rest);
        return clock - (I64)rest + (upward ? size : 0);
    }
    Date date = date_of_days(divide_down(clock, DAY_SECONDS, &rest));
    I64 months = (I64)(date.year - 1970) * 12 + date.month - 1;
    return first_day_of_month((divide_down(months, size, &rest) + upward) * size) * DAY_SECONDS;
}

/* The least clock that the period can show for a step. A multiple that the clocks skip belongs to the instant of the
 * skip. One that they show twice counts twice, but for a step of whole days only the first time. */
PORTABLE I64 least_clock(ZonePeriod period, StepUnit unit, I64 size)
{
    bool is_of_days = unit == STEP_OF_MONTHS || size % DAY_SECONDS == 0;
    return period.start + (is_of_days || period.offset_before < period.offset ? period.offset_before : period.offset);
}

/* The latest instant, up to `instant`, at which the zone's clock reaches a multiple of the step. */
PORTABLE I64 zone_floor(const ZoneTable *table, I64 instant, StepUnit unit, I64 size)
{
    for (;;) {
        ZonePeriod period = zone_period_at(table, instant);
        I64 clock = clock_multiple(instant + period.offset, unit, size, false);
        if (clock >= least_clock(period, unit, size))
            return clock - period.offset < period.start ? period.start : clock - period.offset;
        instant = period.start - 1;
    }
}

/* The earliest such instant from `instant` on. */
PORTABLE I64 zone_ceil(const ZoneTable *table, I64 instant, StepUnit unit, I64 size)
{
    for (;;) {
        ZonePeriod period = zone_period_at(table, instant);
        I64 least = least_clock(period, unit, size), clock = instant + period.offset;
        clock = clock_multiple(instant == period.start || clock < least ? least : clock, unit, size, true);
        if (clock - period.offset < period.end)
            return clock - period.offset < period.start ? period.start : clock - period.offset;
        instant = period.end;
    }
}
