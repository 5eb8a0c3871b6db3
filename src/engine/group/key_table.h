/* engine/group/key_table.h: numbers byte strings from 0, in the order that they are first seen. */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

enum { MAX_KEYS = INT32_MAX };

typedef struct StoredKey StoredKey;

/* Starts zeroed. */
typedef struct {
    uint64_t *slots; /* 32 bits of a key's hash, above 1 + its number; 0 if free */
    size_t slot_count;
    unsigned shift;  /* from a hash to its first slot */
    StoredKey *keys; /* after one that is like no other */
    size_t count;
    Buffer long_keys;
} KeyTable;

/* TEXT_OVERREAD bytes must be readable at each key, however short it is. */
MUST_CHECK bool key_table_number(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err);

/* It lasts until the table changes, and may be given to another table. */
STRING key_table_key(const KeyTable *table, size_t number);

/* Forgets the keys, and keeps the memory. */
void key_table_clear(KeyTable *table);

void key_table_free(KeyTable *table);
