/* number/iso_time.h: ISO 8601 times, read as exact seconds since 1970 UTC. */
#pragma once

#include "number/number_text.h"

/* A date; or with `T` or a blank, a time, with optional seconds, fraction and zone. No zone means UTC.
 * PARSE_RANGE if the fraction has more digits than a NUMBER can hold. */
ParseResult parse_iso_time(const char *text, size_t length, NUMBER *seconds);
