/* batch/key_table.h: numbers byte strings from 0, in the order that they are first seen. */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

enum { MAX_KEYS = INT32_MAX };

typedef struct StoredKey StoredKey;

/* Starts zeroed. */
typedef struct {
    uint64_t *slots; /* each has a key's hash in its high 32 bits, and 1 + its number in the low; 0 if free */
    size_t slot_count;
    unsigned shift;  /* a hash shifted right by this is the first slot to try */
    StoredKey *keys; /* by 1 + their number; entry 0 matches no key, so a free slot needs no test */
    size_t count;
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
