/* number/iso_time.h: ISO 8601 times, to and from exact seconds since 1970 UTC. */
#pragma once

#include "number/number_text.h"

typedef struct Zone Zone; /* number/zone.h */

/* Reads a date, which `T` or a blank and a time may follow. Seconds, their fraction and the zone are optional; no zone
 * means UTC. 24:00 is the end of the day. The date may also be written 2024/03/01, and then its month, day and hour
 * need no leading zero. PARSE_RANGE if the fraction has more digits than a NUMBER can hold. */
ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds);

/* Reads an ISO time, or an integer, as a count of `unit`. PARSE_FRACTION if the time lies between two counts, and
 * PARSE_RANGE if the count does not fit. `count` points to an I64, which may be unaligned. */
ParseResult parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count);

/* Prints exact `seconds` as 2024-03-01T12:00:00.5Z, and returns the end of the text, as `print_value` does. A time
 * outside the years 0 to 9999 prints as the plain number. */
char *print_time(char *out, NUMBER seconds);

/* As `print_time`, for a count of `unit`. A count of days prints as the date alone. */
char *print_timestamp(char *out, I64 count, TimeUnit unit);

/* As `print_time` and `print_timestamp`, but on the zone's clock and with its offset: 2024-03-01T13:00:00.5+01:00. The
 * offset has seconds only if it needs them. A NULL zone prints Z. */
char *print_time_in(char *out, const Zone *zone, NUMBER seconds);
char *print_timestamp_in(char *out, const Zone *zone, I64 count, TimeUnit unit);

/* What `print_time` prints, as a string. */
ValueText time_text(NUMBER seconds);
