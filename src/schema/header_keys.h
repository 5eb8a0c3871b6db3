/* schema/header_keys.h: what a schema says that the header of each binary file holds. */
#pragma once

#include "schema/scalar.h"

#include <stdint.h>

/* An integer in a file's header. */
typedef struct HeaderNumber {
    uint32_t offset; /* from the start of the file */
    ScalarType type;
    bool big_endian;
    const char *description;         /* may be NULL */
    uint64_t value;                  /* under "expect" and "when": what it must be, as `header_number_get` gives it */
    const struct HeaderNumber *when; /* unless NULL, the file has this number only if `when` has its `value` */
} HeaderNumber;

typedef struct {
    const HeaderNumber *items;
    size_t count;
} HeaderNumbers;

/* A key that the schema lacks is NULL, 0 or empty. */
typedef struct HeaderKeys {
    const char *magic;
    HeaderNumbers expect;
    const HeaderNumber *header_bytes; /* replaces the layout's `header_bytes`, which is 0 */
    const HeaderNumber *size;         /* replaces the layout's `stride` */
    HeaderNumbers records;            /* the first that is above 0 counts the records */
    uint64_t fixed_records;           /* the count, where the schema itself gives it */
    const HeaderNumber *trailer_offset;
} HeaderKeys;

enum { MAX_HEADER_NUMBERS = 256 }; /* in one list */

/* The offset just past the number. */
static inline size_t header_number_end(const HeaderNumber *number)
{
    return number->offset + type_size(number->type);
}

/* Reads the number from a header that is long enough. A negative value is extended to 64 bits. */
uint64_t header_number_get(const HeaderNumber *number, const uint8_t *header);

/* Writes `value`, which must fit, as the number's bytes at the start of `out`. */
void header_number_encode(const HeaderNumber *number, uint64_t value, uint8_t *out);

typedef struct {
    char text[48];
} HeaderText;

/* "u32 at byte 96" */
HeaderText header_number_place(const HeaderNumber *number);

/* A value of the number, in decimal. */
HeaderText header_number_text(const HeaderNumber *number, uint64_t value);
