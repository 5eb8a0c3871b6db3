/* batch/key_table.h: numbers byte strings from 0, in the order that they are first seen. */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

enum { MAX_KEYS = INT32_MAX };

/* Starts zeroed. */
typedef struct {
    Buffer slots; /* a hash table; short keys lie in it, so that finding one reads a single cache line */
    size_t slot_count;
    unsigned shift; /* turns a hash into a slot's index */
    size_t count;
    Buffer places; /* for each number, the uint32_t index of its slot */
    Buffer long_keys;
} KeyTable;

/* A Buffer's data as a list of uint32_t. */
static inline uint32_t *numbers_in(const Buffer *list)
{
    return (uint32_t *)list->data;
}

/* Sets `numbers` to each key's number, and adds the keys that are new. TEXT_OVERREAD bytes must be readable at each
 * key, however short it is. */
MUST_CHECK bool key_table_number(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err);

/* The key that has `number`. It lasts until the table changes, and may be looked up in another table. */
STRING key_table_key(const KeyTable *table, size_t number);

/* Forgets the keys, and keeps the memory. */
void key_table_clear(KeyTable *table);

void key_table_free(KeyTable *table);
