/* kernels/text/parse_time.h: ISO 8601 text as exact seconds, or as a count of some unit. src/number/iso_time.h has the
 * rules. */
#pragma once

#include "kernels/text/parse_value.h"

typedef struct {
    const char *at, *end;
} TimeCursor;

/* 1969-12-31T23:59:58.250 is {-2, 25, 2}. */
typedef struct Instant {
    I64 seconds;
    U64 fraction;         /* the digits after the point, with no trailing zero; always added to `seconds` */
    unsigned decimals;    /* digits of `fraction`; NUMBER_MAX_DECIMALS + 1 if there were too many to keep */
    bool has_offset;      /* the text gave one, or Z */
    bool is_start_of_day; /* the text is a date alone, or has 24:00 */
} Instant;

PORTABLE_TABLE int DAYS_BEFORE_MONTH[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};

PORTABLE bool take_byte(TimeCursor *cursor, char byte)
{
    bool found = cursor->at < cursor->end && *cursor->at == byte;
    cursor->at += found;
    return found;
}

PORTABLE bool at_digit(const TimeCursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

/* Reads exactly `digits` digits. False if some are missing, or the number is above `most`. */
PORTABLE bool take_number(TimeCursor *cursor, int digits, int most, int *number)
{
    for (*number = 0; digits; digits--) {
        if (!at_digit(cursor))
            return false;
        *number = *number * 10 + (*cursor->at++ - '0');
    }
    return *number <= most;
}

/* As `take_number`, for one digit or two. */
PORTABLE bool take_unpadded(TimeCursor *cursor, int most, int *number)
{
    if (!take_number(cursor, 1, 9, number))
        return false;
    if (at_digit(cursor))
        *number = *number * 10 + (*cursor->at++ - '0');
    return *number <= most;
}

/* Sets `days` to the days since 1970. False if there is no such date. `month` must be at most 12. */
PORTABLE bool days_of_date(int year, int month, int day, I64 *days)
{
    if (!month || !day)
        return false;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int earlier_leaps = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    *days =
        365 * year + earlier_leaps + DAYS_BEFORE_MONTH[month - 1] + (is_leap && month > 2) + day - 1 - DAYS_BEFORE_1970;
    return day <= DAYS_BEFORE_MONTH[month] - DAYS_BEFORE_MONTH[month - 1] + (is_leap && month == 2);
}

/* Reads 2024-03-01 or 2024/03/01. With slashes, leading zeros are optional, since spreadsheets write 2024/3/1 9:30. */
PORTABLE bool take_date(TimeCursor *cursor, I64 *days, bool *has_slashes)
{
    int year, month, day;
    if (!take_number(cursor, 4, 9999, &year))
        return false;
    *has_slashes = !take_byte(cursor, '-');
    bool is_read =
        *has_slashes ? take_byte(cursor, '/') && take_unpadded(cursor, 12, &month) && take_byte(cursor, '/') &&
                           take_unpadded(cursor, 31, &day)
                     : take_number(cursor, 2, 12, &month) && take_byte(cursor, '-') && take_number(cursor, 2, 31, &day);
    return is_read && days_of_date(year, month, day, days);
}

PORTABLE bool take_fraction(TimeCursor *cursor, Instant *instant)
{
    const char *first = cursor->at;
    while (at_digit(cursor))
        cursor->at++;
    U64 decimals = cursor->at - first;
    while (decimals && first[decimals - 1] == '0')
        decimals--;
    instant->decimals = decimals <= NUMBER_MAX_DECIMALS ? decimals : NUMBER_MAX_DECIMALS + 1;
    for (U64 i = 0; i < instant->decimals; i++)
        instant->fraction = instant->fraction * 10 + (first[i] - '0');
    return cursor->at > first;
}

PORTABLE bool take_zone(TimeCursor *cursor, int *seconds_ahead)
{
    if (cursor->at == cursor->end || take_byte(cursor, 'Z') || take_byte(cursor, 'z'))
        return true;
    int sign = *cursor->at == '-' ? -1 : 1, hours, minutes = 0, seconds = 0;
    if (!(take_byte(cursor, '+') || take_byte(cursor, '-')) || !take_number(cursor, 2, 23, &hours) ||
        ((take_byte(cursor, ':') || cursor->at < cursor->end) && !take_number(cursor, 2, 59, &minutes)))
        return false;
    bool has_colon = cursor->at[-3] == ':';
    if (has_colon && take_byte(cursor, ':') && !take_number(cursor, 2, 59, &seconds)) /* as local mean times have */
        return false;
    *seconds_ahead = sign * (hours * 3600 + minutes * 60 + seconds);
    return true;
}

PORTABLE bool take_clock(TimeCursor *cursor, bool may_be_unpadded, Instant *instant)
{
    int hour, minute, second = 0, ahead = 0;
    if (!(may_be_unpadded ? take_unpadded(cursor, 24, &hour) : take_number(cursor, 2, 24, &hour)) ||
        !take_byte(cursor, ':') || !take_number(cursor, 2, 59, &minute))
        return false;
    if (take_byte(cursor, ':')) {
        if (!take_number(cursor, 2, 60, &second)) /* a leap second runs into the next minute */
            return false;
        if ((take_byte(cursor, '.') || take_byte(cursor, ',')) && !take_fraction(cursor, instant))
            return false;
    }
    bool passes_midnight = hour == 24 && (minute || second || instant->decimals); /* 24:00 is the end of the day */
    instant->has_offset = cursor->at < cursor->end;
    instant->is_start_of_day = hour == 24;
    if (passes_midnight || !take_zone(cursor, &ahead))
        return false;
    instant->seconds += hour * 3600 + minute * 60 + second - ahead;
    return true;
}

PORTABLE_LARGE bool read_instant(const char *text, U64 length, Instant *instant)
{
    TimeCursor cursor = {text, text + length};
    I64 days;
    bool has_slashes;
    if (!take_date(&cursor, &days, &has_slashes))
        return false;
    Instant midnight = {days * DAY_SECONDS, 0, 0, false, true};
    *instant = midnight;
    if ((take_byte(&cursor, 'T') || take_byte(&cursor, ' ') || take_byte(&cursor, 't')) &&
        !take_clock(&cursor, has_slashes, instant))
        return false;
    return cursor.at == cursor.end;
}

/* Counts the instant in units of 10^-decimals seconds, where `decimals` is at least its own. False if the count does
 * not fit an I64. */
PORTABLE bool scale_instant(Instant instant, unsigned decimals, I64 *count)
{
    I128 wide =
        (I128)instant.seconds * SMALL_POWERS[decimals] + instant.fraction * SMALL_POWERS[decimals - instant.decimals];
    *count = (I64)wide;
    return wide == *count;
}

PORTABLE ParseResult seconds_of_instant(Instant instant, NUMBER *seconds)
{
    I64 digits;
    if (instant.decimals > NUMBER_MAX_DECIMALS || !scale_instant(instant, instant.decimals, &digits))
        return PARSE_RANGE;
    seconds->bits = (U64)digits;
    seconds->tag = instant.decimals;
    return PARSE_OK;
}

PORTABLE ParseResult count_of_instant(Instant instant, TimeUnit unit, void *count)
{
    if (instant.decimals > unit_decimals(unit) || (unit == UNIT_D && instant.seconds % DAY_SECONDS))
        return PARSE_FRACTION;
    I64 units;
    if (!scale_instant(instant, unit_decimals(unit), &units))
        return PARSE_RANGE;
    if (unit == UNIT_D)
        units /= DAY_SECONDS;
    memcpy(count, &units, sizeof units);
    return PARSE_OK;
}

PORTABLE ParseResult time_from_text(const char *text, U64 length, NUMBER *seconds)
{
    Instant instant;
    return read_instant(text, length, &instant) ? seconds_of_instant(instant, seconds) : PARSE_SYNTAX;
}

PORTABLE ParseResult timestamp_from_text(const char *text, U64 length, TimeUnit unit, void *count)
{
    Instant instant;
    return read_instant(text, length, &instant) ? count_of_instant(instant, unit, count)
                                                : value_from_text(TYPE_I64, text, length, count);
}
