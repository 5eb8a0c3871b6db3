/* kernels/text/print_time.h: times as ISO 8601 text. src/number/iso_time.h has the rules. */
#pragma once

#include "kernels/text/print_number.h"
#include "kernels/value/scalar_types.h"

/* The calendar repeats every 400 years. */
enum { ERA_YEARS = 400, ERA_DAYS = 146097, DAYS_BEFORE_10000 = 10000 / ERA_YEARS * ERA_DAYS };

PORTABLE bool has_four_digit_year(I64 days)
{
    return days >= -DAYS_BEFORE_1970 && days < DAYS_BEFORE_10000 - DAYS_BEFORE_1970;
}

/* Floor division: the remainder is never negative. */
PORTABLE I64 divide_down(I64 value, I64 divisor, U64 *remainder)
{
    I64 quotient = value / divisor, rest = value % divisor;
    *remainder = rest < 0 ? rest + divisor : rest;
    return quotient - (rest < 0);
}

/* Days since 1970 as the number YYYYMMDD: 19783 gives 20240301. The arithmetic starts each year in March, so that a
 * leap day comes last and every five months have 153 days. It counts from the year -400, so that nothing is
 * negative. */
PORTABLE U32 date_digits(I64 days)
{
    enum { JANUARY_AND_FEBRUARY = 31 + 29, FOUR_YEARS = 4 * 365 + 1 };
    U32 quarter_days = 4 * (U32)(days + DAYS_BEFORE_1970 + ERA_DAYS - JANUARY_AND_FEBRUARY) + 3;
    U32 century = quarter_days / ERA_DAYS, in_century = quarter_days % ERA_DAYS | 3;
    U32 year = 100 * century + in_century / FOUR_YEARS, day_of_year = in_century % FOUR_YEARS / 4;
    U32 month = (5 * day_of_year + 2) / 153 + 3, day = (5 * day_of_year + 2) % 153 / 5 + 1;
    bool is_next_year = month > 12;
    return (year + is_next_year - ERA_YEARS) * 10000 + (month - 12 * is_next_year) * 100 + day;
}

PORTABLE char *print_pair(char *out, char separator, const char *pair)
{
    *out = separator;
    memcpy(out + 1, pair, 2);
    return out + 3;
}

PORTABLE char *print_date(char *out, I64 days)
{
    char digits[WORD_DIGITS];
    digits_store(digits, digits_from_integer(date_digits(days)));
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

/* `count` is in units of 10^-decimals seconds. NULL if the year is outside 0 to 9999. */
PORTABLE_LARGE char *print_instant(char *out, I64 count, int decimals)
{
    U64 fraction, second_of_day;
    I64 days = divide_down(divide_down(count, (I64)SMALL_POWERS[decimals], &fraction), DAY_SECONDS, &second_of_day);
    if (!has_four_digit_year(days))
        return NULL;
    out = print_fraction(print_clock(print_date(out, days), (U32)second_of_day), fraction, decimals);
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
