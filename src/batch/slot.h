/* batch/slot.h: the ways that a field can be read, and where a reader then puts it in its records. */
#pragma once

#include "number/time_format.h"
#include "schema/scalar.h"

#include <stdint.h>

/* How a column with no declared type is read. A declared column is read as its type, except under USE_CELL and
 * USE_VERBATIM. */
typedef enum {
    USE_NUMBER,
    USE_TIME, /* a NUMBER of seconds */
    USE_NUMBER_OR_TIME,
    USE_NUMBER_IF_ANY, /* other text is missing, not an error; an integer past 64 bits is a rounded NUMBER_LOST */
    USE_BITS,          /* as i64 */
    USE_TEXT,
    USE_PRESENCE, /* the value is a bool that is true for NaN; any text but NA and its like counts as present */
    USE_CELL,     /* as USE_TEXT, even for a declared number or time; only if the reader has `reading_slot` */
    USE_VERBATIM, /* the cell as the output should have it, quotes and all; only if the reader has `cells` */
    /* Only for a columnar input's field that has `stored`: what columnar output needs besides the value. */
    USE_NULL_LEVEL, /* a u8, as in an Array's `nulls`; 0 stands for 1 too */
    USE_CATEGORY,   /* a Category (formats/columnar/reader/categories.h) */
    USE_COUNT,
} FieldUse;

/* A NUMBER that the reader makes from the text of cells, for the function of the same name in expressions. */
typedef struct {
    enum { READING_NUMBER, READING_SECONDS, READING_TIME } kind;
    const size_t *fields; /* a time may have several, which are joined by blanks; borrowed */
    size_t field_count;
    const TimeFormat *format; /* of a time; NULL for ISO 8601 */
} CellReading;

#define NO_FLAG UINT32_MAX

/* Where a field lies in each record. A missing value's bytes are zero. */
typedef struct {
    ScalarType type; /* TYPE_STRING is a Span into the batch's text */
    uint32_t offset;
    uint32_t size;
    uint32_t presence; /* the offset of a bool that is false where the value is missing, or NO_FLAG */
    bool big_endian;
    uint32_t is_time; /* the offset of a bool that is true where an untyped cell is a time, or NO_FLAG */
} Slot;

/* A Span in each record. When a record moves to another batch, its text must move too. */
typedef struct {
    uint32_t offset;
    bool for_output; /* only the writer reads it, so a record that is kept as a neighbour does not need it */
} SpanSlot;

/* A slot that may hold a time that was read in the zone of --tz; see repeated_hours.h. */
typedef struct {
    const char *column;
    const struct Zone *zone;
    uint32_t offset, presence;
    uint32_t mark; /* the offset of a bool, which `parse_local_time` sets near a repeated hour */
    TimeUnit unit; /* of an i64; UNIT_NONE for a NUMBER */
} LocalTimeSlot;
