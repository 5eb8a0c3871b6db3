/* formats/parquet/write/bounds.h: the least and greatest values of a chunk, by which readers skip it. */
#pragma once

#include "formats/parquet/write/values.h"

enum { BOUND_BYTES = 64 }; /* the most that is written of a string */

/* Starts zeroed. NaNs are counted, and lie within no bounds. */
typedef struct {
    bool has_values;
    uint64_t nans;
    int64_t least_rank, greatest_rank; /* of numbers: integers that compare as they do */
    struct BoundText {
        size_t length; /* a longer string is cut to BOUND_BYTES + 1, which still shows that it is too long */
        uint8_t bytes[BOUND_BYTES + 1];
    } least, greatest;
} Bounds;

void bounds_add(Bounds *bounds, const StoredColumn *column, const StoredValues *values);
void bounds_merge(Bounds *bounds, const StoredColumn *column, const Bounds *other);

/* Whether a number of a column of SORT_FLOAT is a NaN. */
bool stored_number_is_nan(const StoredColumn *column, uint64_t number);

/* Ends the use of `bounds`, into which the result points. */
Statistics bounds_statistics(Bounds *bounds, const StoredColumn *column, uint64_t nulls);
