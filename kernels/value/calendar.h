/* kernels/value/calendar.h: the Gregorian calendar, as days and months since 1970. */
#pragma once

#include "kernels/value/scalar_types.h"

/* The calendar repeats every 400 years. */
enum { ERA_YEARS = 400, ERA_DAYS = 146097, DAYS_BEFORE_10000 = 10000 / ERA_YEARS * ERA_DAYS };
enum { JANUARY_AND_FEBRUARY = 31 + 29, FOUR_YEARS = 4 * 365 + 1 };
enum { WEEK_SECONDS = 7 * DAY_SECONDS, FIRST_MONDAY = 4 /* 5 January 1970, in days */ };

typedef struct {
    I32 year;
    U32 month, day; /* from 1 */
} Date;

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

/* 19783 gives 2024-03-01. The arithmetic starts each year in March, so that a leap day comes last and every five months
 * have 153 days. It counts from the year -400, so that nothing is negative, and is right up to the year 1,000,000. */
PORTABLE Date date_of_days(I64 days)
{
    U32 quarter_days = 4 * (U32)(days + DAYS_BEFORE_1970 + ERA_DAYS - JANUARY_AND_FEBRUARY) + 3;
    U32 century = quarter_days / ERA_DAYS, in_century = quarter_days % ERA_DAYS | 3;
    U32 year = 100 * century + in_century / FOUR_YEARS, day_of_year = in_century % FOUR_YEARS / 4;
    U32 month = (5 * day_of_year + 2) / 153 + 3, day = (5 * day_of_year + 2) % 153 / 5 + 1;
    bool is_next_year = month > 12;
    Date date = {(I32)(year + is_next_year) - ERA_YEARS, month - 12 * is_next_year, day};
    return date;
}

/* The first day of the month that is `months` after January 1970. Years start in March here too. */
PORTABLE I64 first_day_of_month(I64 months)
{
    U64 month_of_era;
    I64 era = divide_down(months + 1970 * 12 - 2, ERA_YEARS * 12, &month_of_era);
    U32 year = (U32)month_of_era / 12, month = (U32)month_of_era % 12;
    return era * ERA_DAYS + (365 * year + year / 4 - year / 100 + (153 * month + 2) / 5) + JANUARY_AND_FEBRUARY -
           DAYS_BEFORE_1970;
}
