/* number/iso_time.h: ISO 8601 times, to and from exact seconds since 1970 UTC. */
#pragma once

#include "number/number_text.h"

/* A date; or with `T` or a blank, a time, with optional seconds, fraction and zone. No zone means UTC.
 * The date may also be written 2024/03/01; then its month, day and hour need no leading zero.
 * PARSE_RANGE if the fraction has more digits than a NUMBER can hold. */
ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds);

/* Such a time, or an integer, as a count of `unit`. PARSE_FRACTION if it lies between two of them, PARSE_RANGE if
 * there are too many. `count` is an I64, and may be unaligned. */
ParseResult parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count);

/* As `print_value`: 2024-03-01T12:00:00.5Z, or the date alone for a count of days. A time outside the years 0 to 9999
 * prints as the plain number, of seconds or of the unit. `seconds` is exact. */
char *print_time(char *out, NUMBER seconds);
char *print_timestamp(char *out, I64 count, TimeUnit unit);

/* What `print_time` prints, as a string. */
ValueText time_text(NUMBER seconds);
