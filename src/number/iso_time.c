#include "number/iso_time.h"

#include "number_math.h"

#include <ctype.h>

typedef struct {
    const char *at, *end;
} Cursor;

static bool take_one_of(Cursor *cursor, const char *bytes)
{
    bool found = cursor->at < cursor->end && *cursor->at && strchr(bytes, *cursor->at);
    cursor->at += found;
    return found;
}

static bool take_number(Cursor *cursor, int digits, int most, int *number)
{
    for (*number = 0; digits; digits--) {
        if (cursor->at == cursor->end || !isdigit((unsigned char)*cursor->at))
            return false;
        *number = *number * 10 + (*cursor->at++ - '0');
    }
    return *number <= most;
}

static bool take_date(Cursor *cursor, I64 *days)
{
    static const int days_before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { DAYS_BEFORE_1970 = 719528 }; /* from year 0 */
    int year, month, day;
    if (!take_number(cursor, 4, 9999, &year) || !take_one_of(cursor, "-") || !take_number(cursor, 2, 12, &month) ||
        !take_one_of(cursor, "-") || !take_number(cursor, 2, 31, &day) || !month || !day)
        return false;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int earlier_leaps = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    *days =
        365 * year + earlier_leaps + days_before_month[month - 1] + (is_leap && month > 2) + day - 1 - DAYS_BEFORE_1970;
    return day <= days_before_month[month] - days_before_month[month - 1] + (is_leap && month == 2);
}

/* In units of 10^-NUMBER_MAX_PLACES. */
static ParseResult take_fraction(Cursor *cursor, U64 *fraction)
{
    const char *first = cursor->at;
    for (U64 unit = power_of_ten(NUMBER_MAX_PLACES - 1); take_one_of(cursor, "0123456789"); unit /= 10) {
        if (!unit && cursor->at[-1] != '0')
            return PARSE_RANGE;
        *fraction += unit * (U64)(cursor->at[-1] - '0');
    }
    return cursor->at > first ? PARSE_OK : PARSE_SYNTAX;
}

static bool take_zone(Cursor *cursor, int *seconds_ahead)
{
    if (cursor->at == cursor->end || take_one_of(cursor, "Zz"))
        return true;
    int sign = *cursor->at == '-' ? -1 : 1, hours, minutes = 0;
    if (!take_one_of(cursor, "+-") || !take_number(cursor, 2, 23, &hours) ||
        ((take_one_of(cursor, ":") || cursor->at < cursor->end) && !take_number(cursor, 2, 59, &minutes)))
        return false;
    *seconds_ahead = sign * (hours * 3600 + minutes * 60);
    return true;
}

ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds)
{
    Cursor cursor = {text, text + length};
    I64 days;
    int hour = 0, minute = 0, second = 0, ahead = 0;
    U64 fraction = 0;
    if (!take_date(&cursor, &days))
        return PARSE_SYNTAX;
    if (take_one_of(&cursor, "Tt ")) {
        if (!take_number(&cursor, 2, 23, &hour) || !take_one_of(&cursor, ":") || !take_number(&cursor, 2, 59, &minute))
            return PARSE_SYNTAX;
        bool has_seconds = take_one_of(&cursor, ":");
        if (has_seconds && !take_number(&cursor, 2, 60, &second)) /* a leap second runs into the next minute */
            return PARSE_SYNTAX;
        ParseResult result = has_seconds && take_one_of(&cursor, ".,") ? take_fraction(&cursor, &fraction) : PARSE_OK;
        if (result != PARSE_OK)
            return result;
        if (!take_zone(&cursor, &ahead))
            return PARSE_SYNTAX;
    }
    if (cursor.at < cursor.end)
        return PARSE_SYNTAX;
    NUMBER part = fraction ? number_trimmed(number_make(fraction, NUMBER_MAX_PLACES)) : number_make(0, 0);
    NUMBER whole = number_make((U64)(days * 86400 + hour * 3600 + minute * 60 + second - ahead), 0);
    *seconds = number_sum(whole, part, false, false);
    return number_is_exact(*seconds) ? PARSE_OK : PARSE_RANGE;
}
