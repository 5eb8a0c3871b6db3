/* formats/parquet/write/values.h: the values of a page as Parquet stores them, before they are encoded. */
#pragma once

#include "formats/columnar/array.h"
#include "formats/parquet/write/schema.h"

/* Some consecutive values of a chunk, which may lie in several arrays. */
typedef struct {
    const Array *array; /* where they start */
    size_t first;       /* in that array */
    size_t length;      /* nulls included */
} ValueRange;

/* Takes the part of `range` that is in one array, as a slice. */
Array value_range_next(const ColumnType *type, ValueRange *range);

/* Starts zeroed, and may be filled many times. Nulls are left out. */
typedef struct {
    size_t count;
    Buffer items; /* a uint64_t for each number, with its sign extended if it has one; or else a STRING */
    Buffer made;  /* the bytes of the strings that are not in the arrays as they are stored */
} StoredValues;

MUST_CHECK bool stored_values_fill(StoredValues *values, const StoredColumn *column, ValueRange range, Error *err);

/* Appends the values to `out` in the encoding PLAIN. */
MUST_CHECK bool stored_values_write(const StoredValues *values, const StoredColumn *column, Buffer *out, Error *err);

void stored_values_free(StoredValues *values);

static inline uint64_t *stored_numbers(const StoredValues *values)
{
    return (uint64_t *)values->items.data;
}

static inline STRING *stored_strings(const StoredValues *values)
{
    return (STRING *)values->items.data;
}
