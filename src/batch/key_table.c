#include "batch/key_table.h"

#include "base/inline.h"

#include <stdlib.h>
#include <sys/param.h>

/* A key of up to SHORT_KEY bytes is stored as those bytes, then zeros, then its length in the last byte. A longer key
 * is stored as its offset in `long_keys`, and its length with IS_LONG. */
struct StoredKey {
    U64 low, high;
};

enum { SHORT_KEY = 15, LENGTH_SHIFT = 56, FIRST_SLOTS = 2048, CACHED_SLOTS = 1 << 15, KEYS_AT_ONCE = 64 };

static const U64 IS_LONG = (U64)1 << 63;

static inline U64 mix(U64 a, U64 b)
{
    U128 product = (U128)(a ^ 0xA3B195354A39B70DULL) * (b ^ 0x1B03738712FAD5C9ULL);
    return (U64)product ^ (U64)(product >> 64);
}

static inline StoredKey sixteen_bytes(const U8 *bytes)
{
    StoredKey words;
    memcpy(&words, bytes, sizeof words);
    return words;
}

static inline StoredKey short_key(STRING key)
{
    static const U8 masks[2 * sizeof(StoredKey)] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                    255, 255, 255, 255, 255, 255, 255, 255};
    StoredKey words = sixteen_bytes(key.bytes), mask = sixteen_bytes(masks + sizeof mask - key.length);
    return (StoredKey){words.low & mask.low, (words.high & mask.high) | key.length << LENGTH_SHIFT};
}

/* Hashes sixteen bytes at a time. The last sixteen may overlap the bytes before them. */
static U64 digest_long_key(STRING key)
{
    U64 digest = 0;
    for (size_t at = 0; at < key.length; at += sizeof(StoredKey)) {
        StoredKey words = sixteen_bytes(key.bytes + MIN(at, key.length - sizeof words));
        digest = mix(words.low + digest, words.high) + digest;
    }
    return digest;
}

/* How many keys `slot_count` slots may hold. While the slots fit the cache, most are left free, so that a search seldom
 * takes a second step. */
static size_t room_in(size_t slot_count)
{
    return slot_count <= CACHED_SLOTS ? slot_count / 16 : slot_count / 4 * 3;
}

static bool grow(KeyTable *table, Error *err)
{
    size_t count = MAX(2 * table->slot_count, FIRST_SLOTS);
    StoredKey *keys = realloc(table->keys, (room_in(count) + 1) * sizeof *keys);
    table->keys = keys ? keys : table->keys;
    uint64_t *slots = keys ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return fail_no_memory(err);
    keys[0] = (StoredKey){0, IS_LONG};
    table->shift = 32 - (unsigned)__builtin_ctzll(count);
    for (size_t old = 0; old < table->slot_count; old++) {
        size_t at = table->slots[old] >> 32 >> table->shift;
        while (table->slots[old] && slots[at])
            at = (at + 1) & (count - 1);
        slots[at] |= table->slots[old];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

static bool add(KeyTable *table, STRING key, StoredKey stored, uint64_t *slot, U32 hash, Error *err)
{
    if (table->count == MAX_KEYS)
        return fail(err, ERROR_DATA, "--by: there are more than %d groups", MAX_KEYS);
    if (stored.high & IS_LONG) {
        stored.low = table->long_keys.size;
        if (!buffer_append(&table->long_keys, key.bytes, key.length, err))
            return false;
    }
    table->keys[++table->count] = stored;
    *slot = (U64)hash << 32 | table->count;
    return true;
}

/* The slot that has the key, or the free one where it belongs. */
static inline uint64_t *find(const KeyTable *table, const STRING *key, StoredKey stored, U32 hash)
{
    for (size_t mask = table->slot_count - 1, at = hash >> table->shift;; at = (at + 1) & mask) {
        uint64_t slot = table->slots[at];
        if (slot && slot >> 32 != hash)
            continue;
        const StoredKey *known = slot ? &table->keys[(U32)slot] : NULL;
        if (!known || (known->high == stored.high &&
                       (stored.high & IS_LONG ? memcmp(table->long_keys.data + known->low, key->bytes, key->length) == 0
                                              : known->low == stored.low)))
            return &table->slots[at];
    }
}

static inline StoredKey stored_form(STRING key)
{
    return key.length <= SHORT_KEY ? short_key(key) : (StoredKey){digest_long_key(key), key.length | IS_LONG};
}

/* Multiplies twice: with one multiplication, keys that count up in certain steps would crowd together. */
static inline U32 hash_of_word(U64 word)
{
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15ULL;
    return (U32)((word ^ word >> 32) * 0xD6E8FEB86659FD93ULL >> 32);
}

static inline U32 hash_of(STRING key, StoredKey stored)
{
    return hash_of_word(key.length <= sizeof(U64) ? stored.low + key.length : mix(stored.low, stored.high));
}

/* Numbers, without a branch, the keys that are short, known and in their first slot, as most are. Returns a bit for
 * each other key. The slots of those keys have by then been requested from memory, all at once. */
ALWAYS_INLINE U64 number_known(const KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers,
                               bool are_words)
{
    const uint64_t *slots = table->slots;
    const StoredKey *known = table->keys;
    U64 others = 0;
    for (size_t i = count, shift = table->shift; i--;) {
        STRING key = {keys[i].bytes, are_words ? keys[i].length : MIN(keys[i].length, SHORT_KEY + 1)};
        StoredKey stored = short_key(key);
        stored.high = are_words ? key.length << LENGTH_SHIFT : stored.high;
        U32 index = (U32)slots[(are_words ? hash_of_word(stored.low + key.length) : hash_of(key, stored)) >> shift];
        numbers[i] = index - 1;
        U64 differences = (known[index].low ^ stored.low) | (known[index].high ^ stored.high);
        others = 2 * others + ((differences | (!are_words && key.length > SHORT_KEY)) != 0);
    }
    return others;
}

static bool number_some(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err)
{
    U64 longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, keys[i].length);
    U64 others = longest <= sizeof(U64) ? number_known(table, keys, count, numbers, true)
                                        : number_known(table, keys, count, numbers, false);
    for (; others; others &= others - 1) {
        size_t i = (size_t)__builtin_ctzll(others);
        StoredKey stored = stored_form(keys[i]);
        U32 hash = hash_of(keys[i], stored);
        uint64_t *slot = find(table, &keys[i], stored, hash);
        if (!*slot && !add(table, keys[i], stored, slot, hash, err))
            return false;
        numbers[i] = (U32)*slot - 1;
    }
    return true;
}

bool key_table_number(KeyTable *table, const STRING *keys, size_t count, uint32_t *numbers, Error *err)
{
    for (size_t done = 0; done < count; done += KEYS_AT_ONCE)
        if ((table->count + KEYS_AT_ONCE > room_in(table->slot_count) && !grow(table, err)) ||
            !number_some(table, keys + done, MIN(count - done, KEYS_AT_ONCE), numbers + done, err))
            return false;
    return true;
}

STRING key_table_key(const KeyTable *table, size_t number)
{
    const StoredKey *key = &table->keys[number + 1];
    return key->high & IS_LONG ? (STRING){table->long_keys.data + key->low, key->high & ~IS_LONG}
                               : (STRING){(const U8 *)key, key->high >> LENGTH_SHIFT};
}

void key_table_clear(KeyTable *table)
{
    if (table->count)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = table->long_keys.size = 0;
}

void key_table_free(KeyTable *table)
{
    free(table->slots);
    free(table->keys);
    buffer_free(&table->long_keys);
    *table = (KeyTable){0};
}
