#include "formats/jsonl/keys.h"

#include <string.h>

/* FNV-1a, so that the hash of a key's name goes on from that of its parent's. */
static U64 hash_on(U64 hash, const U8 *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ bytes[i]) * 0x100000001B3;
    return hash;
}

/* The bytes of a full name that come before the key's own. */
static size_t prefix_length(const JsonKeys *keys, const JsonKey *parent)
{
    return parent == &keys->root ? 0 : parent->name.length + 1;
}

static U64 hash_within(const JsonKeys *keys, const JsonKey *parent, STRING name)
{
    U64 start = parent == &keys->root ? 0xCBF29CE484222325 : hash_on(parent->hash, (const U8 *)".", 1);
    return hash_on(start, name.bytes, name.length);
}

static size_t first_probe(const JsonKeys *keys, U64 hash)
{
    return (hash ^ hash >> 32) & (keys->capacity - 1);
}

JsonKey *json_key_find(const JsonKeys *keys, const JsonKey *parent, STRING name)
{
    U64 hash = hash_within(keys, parent, name);
    size_t prefix = prefix_length(keys, parent);
    for (size_t at = first_probe(keys, hash); keys->count && keys->table[at]; at = (at + 1) & (keys->capacity - 1)) {
        JsonKey *key = keys->table[at];
        const U8 *full = key->name.bytes;
        if (key->hash == hash && key->name.length == prefix + name.length &&
            memcmp(full + prefix, name.bytes, name.length) == 0 &&
            (!prefix || (full[prefix - 1] == '.' && memcmp(full, parent->name.bytes, prefix - 1) == 0)))
            return key;
    }
    return NULL;
}

static void insert(JsonKeys *keys, JsonKey *key)
{
    size_t at = first_probe(keys, key->hash);
    while (keys->table[at])
        at = (at + 1) & (keys->capacity - 1);
    keys->table[at] = key;
}

static void make_room(JsonKeys *keys)
{
    enum { FIRST_CAPACITY = 64 };
    if (2 * keys->count < keys->capacity)
        return;
    JsonKey **old = keys->table;
    size_t old_capacity = keys->capacity;
    keys->capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
    keys->table = ARENA_NEW(keys->arena, JsonKey *, keys->capacity);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            insert(keys, old[i]);
}

/* `name` has no dot. */
static JsonKey *add_member(JsonKeys *keys, JsonKey *parent, STRING name)
{
    JsonKey *key = json_key_find(keys, parent, name);
    size_t prefix = prefix_length(keys, parent);
    if (key || keys->count == MAX_KEYS || (keys->name_bytes += prefix + name.length) > MAX_KEY_BYTES)
        return key;
    U8 *full = ARENA_NEW(keys->arena, U8, prefix + name.length + 1);
    if (prefix)
        *(U8 *)mempcpy(full, parent->name.bytes, prefix - 1) = '.';
    memcpy(full + prefix, name.bytes, name.length);
    key = ARENA_NEW(keys->arena, JsonKey, 1);
    *key =
        (JsonKey){.column = NO_COLUMN, .name = {full, prefix + name.length}, .hash = hash_within(keys, parent, name)};
    parent->has_members = true;
    make_room(keys);
    insert(keys, key);
    keys->count++;
    return key;
}

JsonKey *json_key_add(JsonKeys *keys, JsonKey *parent, STRING name)
{
    for (const U8 *dot; parent && (dot = memchr(name.bytes, '.', name.length));) {
        size_t length = (size_t)(dot - name.bytes);
        parent = add_member(keys, parent, (STRING){name.bytes, length});
        name = (STRING){dot + 1, name.length - length - 1};
    }
    return parent ? add_member(keys, parent, name) : NULL;
}
