#include "batch/key_table.h"

#include "base/cache_line.h"
#include "base/inline.h"

#include <sys/param.h>

/* A key of up to SHORT_KEY bytes lies in its slot: those bytes, then zeros, then 1 + its length in the top byte of
 * `high`. For a longer key, `high` is its hash with IS_LONG, and `low` its offset in `long_keys`, where its length
 * comes first.
 */
typedef struct {
    U64 low;
    U32 high;
    U32 number; /* counted from 1; 0 if the slot is free */
} Slot;

enum {
    SHORT_KEY = 11,
    LENGTH_SHIFT = 24,
    LINE_SLOTS = 4, /* in a cache line */
    FIRST_SLOTS = 1024,
    CACHED_SLOTS = 1 << 14,
    KEYS_AT_ONCE = 64,
    FAR_KEYS_AT_ONCE = 256,
};

static const U32 IS_LONG = (U32)1 << 31;

static inline Slot *slots_of(const KeyTable *table)
{
    return (Slot *)table->slots.data;
}

static inline U64 word_at(const U8 *bytes)
{
    U64 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE Slot short_key(STRING key, bool is_word)
{
    static const U8 masks[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const U8 *mask = masks + sizeof masks / 2 - key.length;
    U32 rest = is_word ? 0 : (U32)(word_at(key.bytes + sizeof(U64)) & word_at(mask + sizeof(U64)));
    rest %= (U32)1 << LENGTH_SHIFT; /* a key that `number_known` has cut short must not seem IS_LONG */
    return (Slot){word_at(key.bytes) & word_at(mask), rest | (U32)(key.length + 1) << LENGTH_SHIFT, 0};
}

static inline U64 mix(U64 a, U64 b)
{
    U128 product = (U128)(a ^ 0xA3B195354A39B70DULL) * (b ^ 0x1B03738712FAD5C9ULL);
    return (U64)product ^ (U64)(product >> 64);
}

/* Multiplies twice: with one multiplication, keys that count up in certain steps would crowd together. */
static inline U32 hash_of_words(U64 low, U32 high)
{
    U64 word = (low ^ low >> 32) * 0x9E3779B97F4A7C15ULL + high;
    return (U32)((word ^ word >> 32) * 0xD6E8FEB86659FD93ULL >> 32);
}

/* Hashes two words at a time. The last two may overlap the bytes before them, or each other. */
static inline Slot long_key(STRING key)
{
    U64 digest = 0;
    size_t at = 0;
    for (; at + 2 * sizeof(U64) < key.length; at += 2 * sizeof(U64))
        digest = mix(word_at(key.bytes + at) + digest, word_at(key.bytes + at + sizeof(U64))) + digest;
    const size_t last = key.length - sizeof(U64);
    digest += mix(word_at(key.bytes + MIN(at, last)) + digest, word_at(key.bytes + last));
    return (Slot){0, hash_of_words(digest, (U32)key.length) >> 1 | IS_LONG, 0};
}

static inline Slot slot_for(STRING key)
{
    return key.length <= SHORT_KEY ? short_key(key, false) : long_key(key);
}

/* Where the search for a key starts. In a large table that is the start of a cache line. */
static inline size_t first_place(const KeyTable *table, Slot key)
{
    U32 hash = key.high & IS_LONG ? key.high << 1 : hash_of_words(key.low, key.high);
    return hash >> table->shift & (table->slot_count > CACHED_SLOTS ? -(U32)LINE_SLOTS : UINT32_MAX);
}

/* How many keys `slot_count` slots may hold. While the slots fit the cache, most are left free, so that a search seldom
 * takes a second step. */
static size_t room_in(size_t slot_count)
{
    return slot_count <= CACHED_SLOTS ? slot_count / (slot_count < CACHED_SLOTS ? 16 : 8) : slot_count / 4 * 3;
}

static bool grow(KeyTable *table, Error *err)
{
    const size_t count = MAX(2 * table->slot_count, FIRST_SLOTS);
    KeyTable larger = {.slot_count = count, .shift = 32 - (unsigned)__builtin_ctzll(count)};
    if (!buffer_reset(&larger.places, room_in(count) * sizeof(U32), err) ||
        !buffer_reset(&larger.slots, count * sizeof(Slot), err)) {
        key_table_free(&larger);
        return false;
    }
    Slot *slots = memset(larger.slots.data, 0, larger.slots.size);
    for (size_t old = 0; old < table->slot_count; old++) {
        const Slot key = slots_of(table)[old];
        if (!key.number)
            continue;
        size_t at = first_place(&larger, key);
        while (slots[at].number)
            at = (at + 1) & (count - 1);
        slots[at] = key;
        numbers_in(&larger.places)[key.number - 1] = (U32)at;
    }
    buffer_free(&table->slots);
    buffer_free(&table->places);
    larger.count = table->count;
    larger.long_keys = table->long_keys;
    *table = larger;
    return true;
}

static inline STRING long_key_at(const KeyTable *table, size_t offset)
{
    U32 length;
    memcpy(&length, table->long_keys.data + offset, sizeof length);
    return (STRING){table->long_keys.data + offset + sizeof length, length};
}

static inline bool holds(const KeyTable *table, Slot slot, Slot wanted, STRING key)
{
    if (slot.high != wanted.high || !(wanted.high & IS_LONG))
        return ((slot.high ^ wanted.high) | (slot.low ^ wanted.low)) == 0;
    STRING kept = long_key_at(table, slot.low);
    return kept.length == key.length && memcmp(kept.bytes, key.bytes, key.length) == 0;
}

/* Searches from the slot `at` on, and adds the key if it is new. */
static inline bool number_one(KeyTable *table, size_t at, Slot wanted, STRING key, uint32_t *number, Error *err)
{
    Slot *slots = slots_of(table);
    while (slots[at].number && !holds(table, slots[at], wanted, key))
        at = (at + 1) & (table->slot_count - 1);
    if (!slots[at].number) {
        if (table->count == MAX_KEYS)
            return fail(err, ERROR_DATA, "--by: there are more than %d groups", MAX_KEYS);
        if (wanted.high & IS_LONG) {
            wanted.low = table->long_keys.size;
            if (!buffer_append(&table->long_keys, &(U32){(U32)key.length}, sizeof(U32), err) ||
                !buffer_append(&table->long_keys, key.bytes, key.length, err))
                return false;
        }
        numbers_in(&table->places)[table->count] = (U32)at;
        slots[at] = (Slot){wanted.low, wanted.high, (U32)++table->count};
    }
    *number = slots[at].number - 1;
    return true;
}

/* Numbers, without a branch, the keys that are short, known and in their first slot, as most are. Returns a bit for
 * each other key. */
ALWAYS_INLINE U64 number_known(const KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers,
                               bool are_words)
{
    const Slot *slots = slots_of(table);
    U64 others = 0;
#pragma GCC unroll 2
    for (size_t i = count, shift = table->shift; i--;) {
        Slot key = short_key((STRING){keys[i].bytes, are_words ? keys[i].length : MIN(keys[i].length, SHORT_KEY + 1)},
                             are_words);
        const Slot *slot = &slots[hash_of_words(key.low, key.high) >> shift];
        numbers[i] = slot->number - 1;
        others = 2 * others + (((slot->low ^ key.low) | (slot->high ^ key.high)) != 0);
    }
    return others;
}

static bool number_in_cache(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err)
{
    U64 bits_below = 0; /* the lengths less 1, or'ed together */
    for (size_t i = 0; i < count; i++)
        bits_below |= keys[i].length - 1;
    U64 others = bits_below < sizeof(U64)      ? number_known(table, keys, count, numbers, true)
                 : keys[0].length <= SHORT_KEY ? number_known(table, keys, count, numbers, false)
                                               : UINT64_MAX >> (KEYS_AT_ONCE - count);
    for (; others; others &= others - 1) {
        size_t i = (size_t)__builtin_ctzll(others);
        Slot wanted = slot_for(keys[i]);
        if (!number_one(table, first_place(table, wanted), wanted, keys[i], &numbers[i], err))
            return false;
    }
    return true;
}

/* The number, counted from 1, of a short key in the cache line; 0 if it is not there. */
ALWAYS_INLINE U32 number_in_line(const Slot *line, Slot wanted)
{
    U32 number = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < LINE_SLOTS; at++)
        number |= line[at].number & -(U32)(((line[at].low ^ wanted.low) | (line[at].high ^ wanted.high)) == 0);
    return number;
}

/* How many slots lead the cache line that are taken, and do not have the hash `alike` of a long key. */
ALWAYS_INLINE U32 slots_to_pass(const Slot *line, U32 alike)
{
    U32 passed = 0, may_pass = 1;
#pragma GCC unroll 4
    for (size_t at = 0; at < LINE_SLOTS; at++)
        passed += may_pass &= (line[at].high != 0) & (line[at].high != alike);
    return passed;
}

/* For a table that is too large for the cache. Each loop asks memory for what the next one needs. */
static bool number_in_memory(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err)
{
    const Slot *slots = slots_of(table);
    Slot wanted[FAR_KEYS_AT_ONCE];
    U32 places[FAR_KEYS_AT_ONCE], unsettled[FAR_KEYS_AT_ONCE], unsettled_count = 0;
    for (size_t i = 0; i < count; i++) {
        wanted[i] = slot_for(keys[i]);
        places[i] = (U32)first_place(table, wanted[i]);
        __builtin_prefetch(&slots[places[i]]);
    }
    for (U32 i = 0; i < count; i++) {
        if (i + MISSES_AHEAD < count) /* the processor may have dropped the first prefetch */
            __builtin_prefetch(&slots[places[i + MISSES_AHEAD]]);
        const U32 number = wanted[i].high & IS_LONG ? 0 : number_in_line(&slots[places[i]], wanted[i]);
        numbers[i] = number - 1;
        unsettled[unsettled_count] = i;
        unsettled_count += !number;
    }
    for (const U32 *i = unsettled; i < unsettled + unsettled_count; i++) {
        const Slot *line = &slots[places[*i]];
        const U32 alike = wanted[*i].high & IS_LONG ? wanted[*i].high : 0, passed = slots_to_pass(line, alike);
        places[*i] = (places[*i] + passed) & (U32)(table->slot_count - 1);
        __builtin_prefetch(&slots[places[*i]]);
        if (alike && line[passed % LINE_SLOTS].high == alike)
            __builtin_prefetch(table->long_keys.data + line[passed % LINE_SLOTS].low);
    }
    for (const U32 *i = unsettled; i < unsettled + unsettled_count; i++)
        if (!number_one(table, places[*i], wanted[*i], keys[*i], &numbers[*i], err))
            return false;
    return true;
}

bool key_table_number(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, table->slot_count > CACHED_SLOTS ? FAR_KEYS_AT_ONCE : KEYS_AT_ONCE);
        if ((table->count + step > room_in(table->slot_count) && !grow(table, err)) ||
            !(table->slot_count > CACHED_SLOTS ? number_in_memory : number_in_cache)(table, keys + done, step,
                                                                                     numbers + done, err))
            return false;
    }
    return true;
}

STRING key_table_key(const KeyTable *table, size_t number)
{
    const Slot *slot = &slots_of(table)[numbers_in(&table->places)[number]];
    return slot->high & IS_LONG ? long_key_at(table, slot->low)
                                : (STRING){(const U8 *)slot, (slot->high >> LENGTH_SHIFT) - 1};
}

void key_table_clear(KeyTable *table)
{
    if (table->count)
        memset(table->slots.data, 0, table->slots.size);
    table->count = table->long_keys.size = 0;
}

void key_table_free(KeyTable *table)
{
    buffer_free(&table->slots);
    buffer_free(&table->places);
    buffer_free(&table->long_keys);
    *table = (KeyTable){0};
}
