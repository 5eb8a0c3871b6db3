#include "cpu/sequencers/ranked_keys.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_SORTED = 64, MOST_SAMPLED = 128, SIFTED_AT_ONCE = 512 };

/* Keys that equal a bound are only counted too, so that many equal keys cost nothing. */
struct Band {
    U64 low, high;
    U32 below_low, up_to_low, up_to_high; /* how many of the set's keys are so */
    U32 seen;                             /* leading keys of the set that are counted here */
    KeyList within;
    U32 most_within; /* half of what the band was taken from; without a limit, bands could nest without end */
    Band *outer;     /* or NULL */
};

/* An index below `count`. No usual order of the keys makes these a bad sample. */
static inline size_t random_index(U64 *seed, size_t count)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*seed >> 32) * count >> 32;
}

/* Moves the keys below `bound` to the front, without a branch, and returns how many they are. */
static inline size_t partition(U64 *keys, size_t count, U64 bound)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const U64 key = keys[i];
        keys[i] = keys[below];
        keys[below] = key;
        below += key < bound;
    }
    return below;
}

void keys_select(U64 *keys, size_t count, size_t rank)
{
    for (U64 seed = count; count > 1;) {
        const U64 a = keys[random_index(&seed, count)], b = keys[0], c = keys[count - 1];
        const U64 pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
        size_t passed = partition(keys, count, pivot);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (!passed) { /* the pivot is the least, so its equals go first */
            passed = pivot == UINT64_MAX ? count : partition(keys, count, pivot + 1);
            if (rank < passed)
                return;
        }
        keys += passed;
        count -= passed;
        rank -= passed;
    }
}

U64 *key_list_extend(KeyList *list, U32 count)
{
    enum { LEAST_SPARE = 4 };
    if (!list->keys || list->count + count > list->capacity) {
        const U32 capacity = 2 * list->count + count + LEAST_SPARE;
        U64 *keys = reallocarray(list->keys, capacity, sizeof *keys);
        if (!keys)
            return NULL;
        list->keys = keys;
        list->capacity = capacity;
    }
    list->count += count;
    return list->keys + list->count - count;
}

static void sort_new_keys(KeyList *list)
{
    U64 *keys = list->keys;
    for (size_t next = list->sorted, count = list->count; next < count; next++) {
        const U64 key = keys[next];
        size_t at = next;
        for (; at && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    list->sorted = list->count;
}

/* Counts `count` more keys in the band, and copies those within it. */
static bool sift(Band *band, const U64 *keys, U32 count)
{
    const U64 low = band->low, high = band->high;
    for (U32 step; count; count -= step, keys += step) {
        U64 near[SIFTED_AT_ONCE]; /* from `low` to `high` */
        U32 below = 0, near_count = 0;
        step = MIN(count, SIFTED_AT_ONCE);
        for (size_t i = 0; i < step; i++) {
            const U64 key = near[near_count] = keys[i];
            below += key < low;
            near_count += key - low <= high - low;
        }
        band->below_low += below;
        band->up_to_low += below;
        band->up_to_high += below + near_count;
        U64 *room = key_list_extend(&band->within, near_count);
        if (!room)
            return false;
        U32 kept = 0;
        for (size_t i = 0; i < near_count; i++) {
            const U64 key = room[kept] = near[i];
            band->up_to_low += key == low;
            kept += (key != low) & (key != high);
        }
        band->within.count -= near_count - kept;
    }
    return true;
}

/* Adds a band within `around`, which is the innermost or stands for the whole set. The bounds come from a sample, so
 * the band may miss the rank. */
static bool add_band(RankedKeys *set, const Band *around, U32 rank, U64 *seed)
{
    const KeyList *list = &around->within;
    const U32 before = around->up_to_low;
    U64 sample[MOST_SAMPLED] = {0};
    const size_t count = MIN(list->count / 4, MOST_SAMPLED), reach = count / 8,
                 middle = (U64)(rank - before) * count / list->count;
    for (size_t i = 0; i < count; i++)
        sample[i] = list->keys[random_index(seed, list->count)];
    Band *band = malloc(sizeof *band);
    if (!band)
        return false;
    *band = (Band){around->low,
                   around->high,
                   around->below_low,
                   before,
                   around->up_to_high - list->count,
                   .seen = set->all.count,
                   .most_within = list->count / 2,
                   .outer = set->innermost};
    set->innermost = band;
    if (middle + reach < count) {
        keys_select(sample, count, middle + reach);
        band->high = sample[middle + reach];
        band->up_to_high = before;
    }
    if (middle >= reach) {
        keys_select(sample, MIN(middle + reach, count), middle - reach);
        band->low = sample[middle - reach];
        band->below_low = before;
    }
    return sift(band, list->keys, list->count);
}

static void drop_band(RankedKeys *set)
{
    Band *band = set->innermost;
    set->innermost = band->outer;
    free(band->within.keys);
    free(band);
}

bool ranked_keys_find(RankedKeys *set, U32 rank, U64 *key)
{
    for (U64 seed = set->all.count;;) {
        Band *band = set->innermost;
        if (band) {
            if (!sift(band, set->all.keys + band->seen, set->all.count - band->seen))
                return false;
            band->seen = set->all.count;
            if (rank < band->below_low || rank >= band->up_to_high || band->within.count > band->most_within) {
                drop_band(set);
                continue;
            }
            if (rank < band->up_to_low || rank - band->up_to_low >= band->within.count) {
                *key = rank < band->up_to_low ? band->low : band->high;
                return true;
            }
        }
        KeyList *list = band ? &band->within : &set->all;
        if (list->count <= MOST_SORTED) {
            sort_new_keys(list);
            *key = list->keys[rank - (band ? band->up_to_low : 0)];
            return true;
        }
        if (!add_band(set, band ? band : &(Band){.high = UINT64_MAX, .up_to_high = list->count, .within = *list}, rank,
                      &seed))
            return false;
    }
}

void ranked_keys_prefetch(const RankedKeys *const *sets, size_t count)
{
    enum { LINE_KEYS = 8 };
    for (size_t i = 0; i < count; i++) {
        const KeyList *all = &sets[i]->all;
        const Band *band = sets[i]->innermost;
        if (all->keys) {
            __builtin_prefetch(band ? (const void *)band : all->keys, 1);
            __builtin_prefetch(all->keys + all->count, 1);
        }
        if (band) {
            __builtin_prefetch(&band->most_within, 1);
            __builtin_prefetch(all->keys + MIN(all->count + LINE_KEYS, all->capacity), 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const KeyList *list = sets[i]->innermost ? &sets[i]->innermost->within : &sets[i]->all;
        for (size_t at = 0; at < MIN(list->count, MOST_SORTED); at += LINE_KEYS)
            __builtin_prefetch(list->keys + at, 1);
    }
}

void ranked_keys_clear(RankedKeys *set)
{
    while (set->innermost)
        drop_band(set);
    set->all.count = set->all.sorted = 0;
}

void ranked_keys_free(RankedKeys *set)
{
    ranked_keys_clear(set);
    free(set->all.keys);
}
