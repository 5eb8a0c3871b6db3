/* The parsers are flattened, so that the cursor stays in registers and each count of digits is a constant. */
#include "number/iso_time.h"

#include "kernels/text/parse_time.h"
#include "kernels/text/print_time.h"
#include "number/zone.h"

__attribute__((flatten)) ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds)
{
    return time_from_text(text, length, seconds);
}

__attribute__((flatten)) ParseResult parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count)
{
    return timestamp_from_text(text, length, unit, count);
}

char *print_time(char *out, NUMBER seconds)
{
    return time_to_text(out, seconds);
}

char *print_timestamp(char *out, I64 count, TimeUnit unit)
{
    return timestamp_to_text(out, count, unit);
}

static char *print_two_digits(char *out, char separator, unsigned value)
{
    *out++ = separator;
    *out++ = (char)('0' + value / 10);
    *out++ = (char)('0' + value % 10);
    return out;
}

static char *print_offset(char *out, int offset)
{
    unsigned seconds = (unsigned)(offset < 0 ? -offset : offset);
    out = print_two_digits(print_two_digits(out, offset < 0 ? '-' : '+', seconds / 3600), ':', seconds / 60 % 60);
    return seconds % 60 ? print_two_digits(out, ':', seconds % 60) : out;
}

/* As `print_instant`. */
__attribute__((flatten)) static char *print_instant_in(char *out, const Zone *zone, I64 count, int decimals)
{
    U64 fraction = 0, second_of_day;
    I64 instant = decimals ? divide_down(count, (I64)SMALL_POWERS[decimals], &fraction) : count;
    if (instant < -ZONE_FOREVER / 2 || instant > ZONE_FOREVER / 2)
        return NULL;
    int offset = zone_period_at(zone->table, instant).offset;
    I64 days = divide_down(instant + offset, DAY_SECONDS, &second_of_day);
    return has_four_digit_year(days)
               ? print_offset(print_local_time(out, days, second_of_day, fraction, decimals), offset)
               : NULL;
}

char *print_time_in(char *out, const Zone *zone, NUMBER seconds)
{
    bool is_local = zone && seconds.tag <= NUMBER_MAX_DECIMALS;
    char *end = is_local ? print_instant_in(out, zone, (I64)seconds.bits, (int)seconds.tag) : NULL;
    return end ? end : time_to_text(out, seconds);
}

char *print_timestamp_in(char *out, const Zone *zone, I64 count, TimeUnit unit)
{
    char *end = zone && unit != UNIT_D ? print_instant_in(out, zone, count, (int)unit_decimals(unit)) : NULL;
    return end ? end : timestamp_to_text(out, count, unit);
}

ValueText time_text(NUMBER seconds)
{
    ValueText printed;
    *print_time(printed.text, seconds) = '\0';
    return printed;
}
