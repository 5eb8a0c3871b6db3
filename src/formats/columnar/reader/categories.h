/* formats/columnar/reader/categories.h: the dictionaries of ordered columns whose values go through records.
 *
 * A record holds a value's text, but the order of the categories lies in their dictionary. So the reader keeps each
 * such dictionary to the end, and a record says which one it has. Any thread may call these functions.
 */
#pragma once

#include "formats/columnar/array.h"

#include <pthread.h>

/* What a slot of USE_CATEGORY holds. */
typedef struct {
    uint32_t dictionary; /* counted from 1; 0 if the value has none */
    uint32_t index;
} Category;

/* Starts zeroed, but for `lock`. */
typedef struct {
    pthread_mutex_t lock;
    Buffer dictionaries; /* Arrays */
} Categories;

/* Gives the number of an equal dictionary among the latest, or else keeps this one. */
MUST_CHECK bool categories_number(Categories *categories, const ColumnType *type, const Array *dictionary,
                                  uint32_t *number, Error *err);

/* Release the result. */
Array categories_dictionary(Categories *categories, uint32_t number);

void categories_free(Categories *categories);
