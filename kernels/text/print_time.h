/* kernels/text/print_time.h: times as ISO 8601 text. src/number/iso_time.h has the rules. */
#pragma once

#include "kernels/text/print_number.h"
#include "kernels/value/calendar.h"

PORTABLE char *print_pair(char *out, char separator, const char *pair)
{
    *out = separator;
    memcpy(out + 1, pair, 2);
    return out + 3;
}

PORTABLE char *print_date(char *out, I64 days)
{
    char digits[WORD_DIGITS];
    Date date = date_of_days(days);
    digits_store(digits, digits_from_integer((U32)date.year * 10000 + date.month * 100 + date.day));
    memcpy(out, digits, 4);
    out = print_pair(out + 4, '-', digits + 4);
    return print_pair(out, '-', digits + 6);
}

PORTABLE char *print_clock(char *out, U32 seconds)
{
    char digits[WORD_DIGITS];
    digits_store(digits, digits_from_integer(seconds / 3600 * 10000 + seconds / 60 % 60 * 100 + seconds % 60));
    out = print_pair(out, 'T', digits + 2);
    out = print_pair(out, ':', digits + 4);
    return print_pair(out, ':', digits + 6);
}

PORTABLE char *print_fraction(char *out, U64 fraction, int decimals)
{
    if (!fraction)
        return out;
    *out = '.';
    out = print_unsigned(print_zeros(out + 1, decimals - digit_count(fraction)), fraction);
    while (out[-1] == '0')
        out--;
    return out;
}

PORTABLE char *print_local_time(char *out, I64 days, U64 second_of_day, U64 fraction, int decimals)
{
    return print_fraction(print_clock(print_date(out, days), (U32)second_of_day), fraction, decimals);
}

/* `count` is in units of 10^-decimals seconds. NULL if the year is outside 0 to 9999. */
PORTABLE_LARGE char *print_instant(char *out, I64 count, int decimals)
{
    U64 fraction, second_of_day;
    I64 days = divide_down(divide_down(count, (I64)SMALL_POWERS[decimals], &fraction), DAY_SECONDS, &second_of_day);
    if (!has_four_digit_year(days))
        return NULL;
    out = print_local_time(out, days, second_of_day, fraction, decimals);
    *out = 'Z';
    return out + 1;
}

PORTABLE char *time_to_text(char *out, NUMBER seconds)
{
    char *end = seconds.tag <= NUMBER_MAX_DECIMALS ? print_instant(out, (I64)seconds.bits, (int)seconds.tag) : NULL;
    return end ? end : print_number(out, seconds);
}

PORTABLE char *timestamp_to_text(char *out, I64 count, TimeUnit unit)
{
    if (unit == UNIT_D)
        return has_four_digit_year(count) ? print_date(out, count) : print_signed(out, count);
    char *end = print_instant(out, count, (int)unit_decimals(unit));
    return end ? end : print_signed(out, count);
}
