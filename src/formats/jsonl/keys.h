/* formats/jsonl/keys.h: the keys of the input's objects, each under its full name, such as "pos.x". */
#pragma once

#include "batch/reader.h"

#define NO_COLUMN UINT32_MAX

typedef struct JsonKey JsonKey;

/* The key that is expected next in an object, with all the bytes from the last value to its own: `, "price": `. Records
 * mostly spell their keys alike, so one comparison usually takes the place of parsing a key and looking it up. */
typedef struct {
    const JsonKey *parent; /* the object that it was seen in; NULL if there is no guess */
    JsonKey *key;
    uint32_t length;
    uint8_t bytes[44];
    U64 masks[2]; /* of the first 16 bytes, those within `length` */
} KeyGuess;

struct JsonKey {
    KeyGuess next, first_member;
    uint32_t place;   /* where a scan puts its token; 0 if its value is not wanted */
    uint32_t column;  /* or NO_COLUMN */
    bool has_members; /* so an object here is taken apart; otherwise it is a value, like an array */
    bool is_text;     /* -t makes it text, so it gains no members */

    /* What the records have shown. */
    bool is_seen, has_bool, has_object, has_other_value;
    TypeEvidence evidence; /* for `seam schema` */

    struct {
        JsonKey *first, *last, *next;
    } listed; /* for nesting.c: its members that hold columns, and the next member of its own object */

    STRING name;
    U64 hash; /* of `name` */
};

typedef struct {
    Arena *arena;
    JsonKey root;    /* stands for the record itself */
    JsonKey **table; /* by hash, with open addressing */
    size_t capacity, count;
    size_t name_bytes;
} JsonKeys;

/* The key called `name` within `parent`; NULL if there is none. "a.b" at the top is the same key as "b" within "a". */
JsonKey *json_key_find(const JsonKeys *keys, const JsonKey *parent, STRING name);

/* As `json_key_find`, but adds the key if need be. NULL if there would be too many keys, or their names too long. */
JsonKey *json_key_add(JsonKeys *keys, JsonKey *parent, STRING name);

enum { MAX_KEYS = 100000, MAX_KEY_BYTES = 16 << 20 };
