/* number/calendar_step.h: steps of time such as 15m, 1w and 3mo, and their multiples on a zone's clock. */
#pragma once

#include "number/zone.h"

typedef struct {
    StepUnit unit;
    NUMBER size; /* exact: a count of months for STEP_OF_MONTHS, else of seconds */
} CalendarStep;

/* Reads a number and its unit: ns, us, ms, s, m, h, d, w, mo or y. Months and years must be whole, and at most
 * 10,000 years. A fraction of weeks is a STEP_OF_SECONDS. The size may be 0. False for any other text. */
bool calendar_step_parse(const char *text, size_t length, CalendarStep *step);

/* The step's usual length, to estimate how many lie between two times. */
double calendar_step_seconds(CalendarStep step);

/* The first multiple of a step above 0 that comes strictly after `time`, as exact seconds. These are the multiples that
 * floor and ceil give. False unless `time` is exact and in the years 0 to 9999, and a NUMBER can hold the result. */
bool calendar_step_after(CalendarStep step, const Zone *zone, NUMBER time, NUMBER *next);
