#include "formats/jsonl/nesting.h"

#include "formats/jsonl/strings.h"

typedef struct {
    Arena *arena;
    JsonNesting nesting;
    char *start, *end; /* the text since the last value */
} Nester;

/* The innermost object that has held `key`. A name with dots may also have been a key just as it is. */
static JsonKey *object_of(JsonKeys *keys, const JsonKey *key)
{
    for (const U8 *name = key->name.bytes, *dot = name + key->name.length;
         (dot = memrchr(name, '.', (size_t)(dot - name)));) {
        JsonKey *outer = json_key_find(keys, &keys->root, (STRING){name, (U64)(dot - name)});
        if (outer && outer->has_object && outer->column == NO_COLUMN)
            return outer;
    }
    return &keys->root;
}

/* Puts `key` last among the members of its object, and so with any objects that get their first member. Returns the
 * most bytes that it takes to write all those. */
static size_t list_key(JsonKeys *keys, JsonKey *key)
{
    JsonKey *object = object_of(keys, key);
    size_t bytes = LONGEST_ESCAPE * key->name.length + sizeof ",\"\":{}" +
                   (object->listed.first || object == &keys->root ? 0 : list_key(keys, object));
    *(object->listed.first ? &object->listed.last->listed.next : &object->listed.first) = key;
    object->listed.last = key;
    return bytes;
}

static STRING take_text(Nester *nester)
{
    STRING text = {(const U8 *)nester->start, (U64)(nester->end - nester->start)};
    nester->start = nester->end;
    return text;
}

static void add_members(Nester *nester, const JsonKey *object, bool is_record)
{
    size_t prefix = is_record ? 0 : object->name.length + 1;
    for (const JsonKey *key = object->listed.first; key; key = key->listed.next) {
        *nester->end++ = is_record || key != object->listed.first ? ',' : '{';
        STRING name = {key->name.bytes + prefix, key->name.length - prefix};
        nester->end = json_put_string(nester->end, (CellValue){name, MARK_NONE}, false);
        *nester->end++ = ':';
        if (key->column == NO_COLUMN) {
            add_members(nester, key, false);
            *nester->end++ = '}';
        } else {
            *ARENA_PUSH(nester->arena, nester->nesting.values, nester->nesting.count) =
                (NestedValue){key->column, take_text(nester)};
        }
    }
}

JsonNesting json_nesting(JsonReader *reader)
{
    size_t bytes = BUFFER_SLACK;
    for (size_t i = 0; i < reader->base.fields.leaf_count; i++)
        bytes += list_key(&reader->keys, reader->column_keys[i]);
    char *text = ARENA_NEW(reader->arena, char, bytes);
    Nester nester = {reader->arena, .start = text, .end = text};
    add_members(&nester, &reader->keys.root, true);
    nester.nesting.end = take_text(&nester);
    return nester.nesting;
}
