/* cpu/sequencers/ranked_keys.h: a growing set of keys that is asked, again and again, for a rank near the last one.
 *
 * The keys lie in no order. Two of them bound a *band* around that rank. The band has copies of the keys within it,
 * about a quarter, and only counts the others. Bands nest, until one is small enough to sort.
 *
 *     keys    9 1 7 4 3 8 5 2 7 6
 *     band    2 below | 3 | 4 5 6 | 7 7 | 2 above
 *
 * New keys are compared only with the innermost band. If the rank leaves that, the next one out catches up.
 */
#pragma once

#include "base/error.h"
#include "kernels/value/values.h"

typedef struct Band Band;

typedef struct {
    U64 *keys;
    U32 count, capacity;
    U32 sorted; /* leading keys */
} KeyList;

/* A zeroed set is empty. */
typedef struct {
    KeyList all;     /* add keys here */
    Band *innermost; /* or NULL */
} RankedKeys;

/* Returns room for `count` more keys, which the caller fills; NULL if there is no memory. */
U64 *key_list_extend(KeyList *list, U32 count);

/* Sets `key` to the one that would be at index `rank` if all were sorted. False if there is no memory. */
MUST_CHECK bool ranked_keys_find(RankedKeys *set, U32 rank, U64 *key);

/* Fetches what a few more keys and a look-up will touch in each of the sets. */
void ranked_keys_prefetch(const RankedKeys *const *sets, size_t count);

/* Forgets the keys, and keeps their memory. */
void ranked_keys_clear(RankedKeys *set);

void ranked_keys_free(RankedKeys *set);

/* For a single look-up: reorders `keys` so that none before index `rank` is above the key there, and none after it is
 * below. */
void keys_select(U64 *keys, size_t count, size_t rank);
