#include "number/calendar_step.h"

#include "kernels/value/time_operations.h"
#include "number/number_text.h"

#include <ctype.h>

enum { MONTH_SECONDS = ERA_SECONDS / ERA_YEARS / 12 };

bool calendar_step_parse(const char *text, size_t length, CalendarStep *step)
{
    static const struct {
        const char *name;
        I64 digits;
        U64 decimals;
        StepUnit unit;
    } units[] = {{"ns", 1, 9, STEP_OF_SECONDS},          {"us", 1, 6, STEP_OF_SECONDS},
                 {"ms", 1, 3, STEP_OF_SECONDS},          {"s", 1, 0, STEP_OF_SECONDS},
                 {"m", 60, 0, STEP_OF_SECONDS},          {"h", 3600, 0, STEP_OF_SECONDS},
                 {"d", DAY_SECONDS, 0, STEP_OF_SECONDS}, {"w", WEEK_SECONDS, 0, STEP_OF_WEEKS},
                 {"mo", 1, 0, STEP_OF_MONTHS},           {"y", 12, 0, STEP_OF_MONTHS}};
    size_t digits = 0;
    while (digits < length && (isdigit((unsigned char)text[digits]) || text[digits] == '.'))
        digits++;
    NUMBER count;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (length != digits + strlen(units[i].name) || strncmp(text + digits, units[i].name, length - digits) != 0 ||
            parse_value(TYPE_NUMBER, text, digits, &count) != PARSE_OK ||
            count.tag + units[i].decimals > NUMBER_MAX_DECIMALS)
            continue;
        step->unit = number_is_integer(count) ? units[i].unit : STEP_OF_SECONDS;
        step->size = number_from_scaled((I128)(I64)count.bits * units[i].digits, count.tag + units[i].decimals);
        if (units[i].unit != STEP_OF_MONTHS)
            return number_is_exact(step->size);
        step->size = number_whole(step->size);
        return !step->size.tag && number_is_integer(count) && step->size.bits <= (U64)12 * MAX_STEP_YEARS;
    }
    return false;
}

double calendar_step_seconds(CalendarStep step)
{
    return number_to_f64(step.size) * (step.unit == STEP_OF_MONTHS ? MONTH_SECONDS : 1);
}

bool calendar_step_after(CalendarStep step, const Zone *zone, NUMBER time, NUMBER *next)
{
    I64 instant;
    if (!time_as_instant(time, false, &instant))
        return false;
    *next = number_is_integer(step.size)
                ? time_multiple(zone_table(zone), number_make((U64)instant + 1, 0), step.unit, step.size, true)
                : number_sum(number_multiple(time, step.size, false), step.size, false, false);
    return next->tag <= NUMBER_MAX_DECIMALS;
}
