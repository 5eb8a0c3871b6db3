/* number/local_time.h: the text of a time, read in a zone. */
#pragma once

#include "number/time_format.h"

typedef struct Zone Zone; /* number/zone.h */

/* How times are written. */
typedef struct {
    const TimeFormat *format; /* NULL for ISO 8601 */
    const Zone *zone;         /* of the times that have no offset; NULL for UTC */
} TimeStyle;

/* Reads a time as a count of `unit`, or with UNIT_NONE as a NUMBER of seconds. The results are those of
 * `parse_timestamp` and `parse_iso_time`, but an integer is no time. A date alone, or 24:00, is the start of a day,
 * even one that has no midnight. Any other time that the clocks skip is PARSE_SKIPPED_TIME.
 *
 * A time that the clocks show twice is the earlier instant. `is_near_repeat` is set for it and for the hour before, so
 * that batch/repeated_hours.h can move it; it is left alone for any other text. */
ParseResult parse_local_time(TimeStyle style, const char *text, size_t length, TimeUnit unit, void *value,
                             BOOL *is_near_repeat);

/* Whether the text is a time of day with no offset, after which the clocks of the style's zone are still changed. */
bool is_changing_clock(TimeStyle style, const char *text, size_t length);

/* A stretch of a zone's clock that has one offset, and is near no repeated hour. Start with only the zone set. */
typedef struct {
    const Zone *zone;
    I64 first, end;
    int offset;
} KnownClocks;

/* As `parse_local_time` for ISO 8601, but quicker for a column of times, since `known` spares most look-ups. */
ParseResult parse_next_local_time(KnownClocks *known, const char *text, size_t length, TimeUnit unit, void *value,
                                  BOOL *is_near_repeat);

/* The same for a time that has been read already. */
ParseResult value_of_next_local_time(KnownClocks *known, const struct Instant *time, TimeUnit unit, void *value,
                                     BOOL *is_near_repeat);

/* As `parse_local_time`, for a clock that is stored as a count of `unit`, which is not days. `count` becomes the
 * instant. A failure is ERROR_DATA. */
MUST_CHECK bool localize_count(const Zone *zone, TimeUnit unit, I64 *count, BOOL *is_near_repeat, Error *err);

/* Sets the ERROR_DATA for PARSE_SKIPPED_TIME, and returns false. */
bool fail_skipped_time(const Zone *zone, const char *text, size_t length, Error *err);
