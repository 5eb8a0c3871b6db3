#include "number/iso_time.h"

#include "powers_of_ten.h"

typedef struct {
    const char *at, *end;
} Cursor;

/* 1969-12-31T23:59:58.250 is {-2, 25, 2}. */
typedef struct {
    I64 seconds;
    U64 fraction;    /* to be added; it has no trailing zero */
    unsigned places; /* of the fraction, which is cut short if they pass NUMBER_MAX_PLACES */
} Instant;

static bool take(Cursor *cursor, char byte)
{
    bool found = cursor->at < cursor->end && *cursor->at == byte;
    cursor->at += found;
    return found;
}

static bool at_digit(const Cursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

static bool take_number(Cursor *cursor, int digits, int most, int *number)
{
    for (*number = 0; digits; digits--) {
        if (!at_digit(cursor))
            return false;
        *number = *number * 10 + (*cursor->at++ - '0');
    }
    return *number <= most;
}

static bool take_date(Cursor *cursor, I64 *days)
{
    static const int days_before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int year, month, day;
    if (!take_number(cursor, 4, 9999, &year) || !take(cursor, '-') || !take_number(cursor, 2, 12, &month) ||
        !take(cursor, '-') || !take_number(cursor, 2, 31, &day) || !month || !day)
        return false;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int earlier_leaps = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    *days =
        365 * year + earlier_leaps + days_before_month[month - 1] + (is_leap && month > 2) + day - 1 - DAYS_BEFORE_1970;
    return day <= days_before_month[month] - days_before_month[month - 1] + (is_leap && month == 2);
}

static bool take_fraction(Cursor *cursor, Instant *instant)
{
    const char *first = cursor->at;
    while (at_digit(cursor))
        cursor->at++;
    size_t places = cursor->at - first;
    while (places && first[places - 1] == '0')
        places--;
    instant->places = places <= NUMBER_MAX_PLACES ? places : NUMBER_MAX_PLACES + 1;
    for (size_t i = 0; i < instant->places; i++)
        instant->fraction = instant->fraction * 10 + (first[i] - '0');
    return cursor->at > first;
}

static bool take_zone(Cursor *cursor, int *seconds_ahead)
{
    if (cursor->at == cursor->end || take(cursor, 'Z') || take(cursor, 'z'))
        return true;
    int sign = *cursor->at == '-' ? -1 : 1, hours, minutes = 0;
    if (!(take(cursor, '+') || take(cursor, '-')) || !take_number(cursor, 2, 23, &hours) ||
        ((take(cursor, ':') || cursor->at < cursor->end) && !take_number(cursor, 2, 59, &minutes)))
        return false;
    *seconds_ahead = sign * (hours * 3600 + minutes * 60);
    return true;
}

static bool take_clock(Cursor *cursor, Instant *instant)
{
    int hour, minute, second = 0, ahead = 0;
    if (!take_number(cursor, 2, 23, &hour) || !take(cursor, ':') || !take_number(cursor, 2, 59, &minute))
        return false;
    if (take(cursor, ':')) {
        if (!take_number(cursor, 2, 60, &second)) /* a leap second runs into the next minute */
            return false;
        if ((take(cursor, '.') || take(cursor, ',')) && !take_fraction(cursor, instant))
            return false;
    }
    if (!take_zone(cursor, &ahead))
        return false;
    instant->seconds += hour * 3600 + minute * 60 + second - ahead;
    return true;
}

/* Flattened, so that the cursor stays in registers and each count of digits is a constant. */
__attribute__((flatten)) static bool read_instant(const char *text, size_t length, Instant *instant)
{
    Cursor cursor = {text, text + length};
    I64 days;
    if (!take_date(&cursor, &days))
        return false;
    *instant = (Instant){.seconds = days * DAY_SECONDS};
    if ((take(&cursor, 'T') || take(&cursor, ' ') || take(&cursor, 't')) && !take_clock(&cursor, instant))
        return false;
    return cursor.at == cursor.end;
}

/* In units of 10^-places seconds, where `places` is at least the instant's own. False if that does not fit. */
static bool scale_instant(Instant instant, unsigned places, I64 *count)
{
    I128 wide = (I128)instant.seconds * SMALL_POWERS[places] + instant.fraction * SMALL_POWERS[places - instant.places];
    *count = (I64)wide;
    return wide == *count;
}

ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds)
{
    Instant instant;
    if (!read_instant(text, length, &instant))
        return PARSE_SYNTAX;
    I64 digits;
    if (instant.places > NUMBER_MAX_PLACES || !scale_instant(instant, instant.places, &digits))
        return PARSE_RANGE;
    *seconds = (NUMBER){(U64)digits, instant.places};
    return PARSE_OK;
}

ParseResult parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count)
{
    Instant instant;
    if (!read_instant(text, length, &instant))
        return parse_value(TYPE_I64, text, length, count);
    if (instant.places > unit_places(unit) || (unit == UNIT_D && instant.seconds % DAY_SECONDS))
        return PARSE_FRACTION;
    I64 units;
    if (!scale_instant(instant, unit_places(unit), &units))
        return PARSE_RANGE;
    if (unit == UNIT_D)
        units /= DAY_SECONDS;
    memcpy(count, &units, sizeof units);
    return PARSE_OK;
}
