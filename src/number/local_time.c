#include "number/local_time.h"

#include "kernels/text/parse_time.h"
#include "kernels/value/time_operations.h"
#include "number/iso_time.h"
#include "number/zone.h"

static ParseResult value_of_instant(Instant instant, TimeUnit unit, void *value)
{
    return unit ? count_of_instant(instant, unit, value) : seconds_of_instant(instant, value);
}

static ParseResult value_in_zone(const Zone *zone, Instant instant, TimeUnit unit, void *value, BOOL *is_near_repeat)
{
    if (zone && unit == UNIT_D && instant.has_offset) /* a date is what the zone's calendar shows */
        instant.seconds += zone_offset_at(zone, instant.seconds);
    if (!zone || unit == UNIT_D || instant.has_offset)
        return value_of_instant(instant, unit, value);
    FoundClock found = zone_find_clock(zone->table, instant.seconds);
    if (found.is_skipped && !instant.is_start_of_day)
        return PARSE_SKIPPED_TIME;
    instant.seconds = found.instant;
    ParseResult result = value_of_instant(instant, unit, value);
    if (found.is_near_repeat && !instant.is_start_of_day && result == PARSE_OK)
        *is_near_repeat = true;
    return result;
}

ParseResult parse_local_time(TimeStyle style, const char *text, size_t length, TimeUnit unit, void *value,
                             BOOL *is_near_repeat)
{
    Instant instant;
    if (!style.format)
        return parse_next_local_time(&(KnownClocks){.zone = style.zone}, text, length, unit, value, is_near_repeat);
    return time_format_parse(style.format, text, length, &instant)
               ? value_in_zone(style.zone, instant, unit, value, is_near_repeat)
               : PARSE_SYNTAX;
}

bool is_changing_clock(TimeStyle style, const char *text, size_t length)
{
    Instant instant;
    bool is_time =
        style.format ? time_format_parse(style.format, text, length, &instant) : read_instant(text, length, &instant);
    return is_time && !instant.has_offset && !instant.is_start_of_day &&
           zone_period_at(zone_table(style.zone), instant.seconds - DAY_SECONDS).end < ZONE_FOREVER;
}

/* The clocks of the period at `instant`, but for those within three days of a change: no clock goes back by so much
 * that the hour before the repeated one would start earlier. */
static KnownClocks clocks_around(const Zone *zone, I64 instant)
{
    enum { MARGIN = 3 * DAY_SECONDS };
    ZonePeriod period = zone_period_at(zone->table, instant);
    return (KnownClocks){zone, period.start + MARGIN, period.end - MARGIN, period.offset};
}

ParseResult value_of_next_local_time(KnownClocks *known, const Instant *time, TimeUnit unit, void *value,
                                     BOOL *is_near_repeat)
{
    Instant instant = *time;
    if (known->zone && unit != UNIT_D && !instant.has_offset) {
        if (instant.seconds < known->first || instant.seconds >= known->end)
            *known = clocks_around(known->zone, instant.seconds);
        if (instant.seconds >= known->first && instant.seconds < known->end) {
            instant.seconds -= known->offset;
            return value_of_instant(instant, unit, value);
        }
    }
    return value_in_zone(known->zone, instant, unit, value, is_near_repeat);
}

/* Flattened, as the parsers of iso_time.c are. */
__attribute__((flatten)) ParseResult parse_next_local_time(KnownClocks *known, const char *text, size_t length,
                                                           TimeUnit unit, void *value, BOOL *is_near_repeat)
{
    Instant instant;
    return read_instant(text, length, &instant) ? value_of_next_local_time(known, &instant, unit, value, is_near_repeat)
                                                : PARSE_SYNTAX;
}

bool localize_count(const Zone *zone, TimeUnit unit, I64 *count, BOOL *is_near_repeat, Error *err)
{
    I64 clock, instant;
    if (!time_as_instant(number_make((U64)*count, unit_decimals(unit)), false, &clock))
        return true; /* it prints as a number, so it is no local time */
    FoundClock found = zone_find_clock(zone->table, clock);
    I64 shift = (found.instant - clock) * (I64)SMALL_POWERS[unit_decimals(unit)];
    if (!found.is_skipped && !__builtin_add_overflow(*count, shift, &instant)) {
        *count = instant;
        *is_near_repeat = found.is_near_repeat;
        return true;
    }
    char text[VALUE_TEXT_MAX];
    size_t length = (size_t)(print_timestamp(text, *count, unit) - text) - strlen("Z");
    return found.is_skipped ? fail_skipped_time(zone, text, length, err)
                            : fail(err, ERROR_DATA, "%s in %s does not fit timestamp(%s)", excerpt(text, length).text,
                                   zone->name, unit_name(unit));
}

bool fail_skipped_time(const Zone *zone, const char *text, size_t length, Error *err)
{
    return fail(
        err, ERROR_DATA,
        "%s does not exist in %s, whose clocks skipped it; for a clock that is never changed, give its offset, as "
        "in --tz +01:00",
        excerpt(text, length).text, zone->name);
}
