#include "schema/syntax/header_json.h"

#include "base/choice.h"
#include "schema/syntax/json_text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    Arena *arena;
    const cJSON *top;
    bool big_endian;
    uint64_t header_limit; /* the header's size; UINT64_MAX if each file gives its own */
    Error *err;
} HeaderParser;

/* What a number is for, which decides the keys that it takes. */
typedef enum {
    NUMBER_SIZE,     /* "header_bytes" or "size" */
    NUMBER_EXPECTED, /* under "expect" or "when" */
    NUMBER_OPTIONAL, /* "records" or "trailer_offset", which --replace may write too */
} NumberRole;

static const char *const KEYS_BY_ROLE[] = {
    [NUMBER_SIZE] = "offset|type|endian|description",
    [NUMBER_EXPECTED] = "offset|type|endian|description|value",
    [NUMBER_OPTIONAL] = "offset|type|endian|description|when",
};

#define refuse(parser, ...) fail((parser)->err, ERROR_USAGE, __VA_ARGS__)
#define member cJSON_GetObjectItemCaseSensitive

/* Puts a key before the message, and returns false. */
static bool fail_at_key(HeaderParser *parser, const char *key)
{
    error_prepend(parser->err, "%s: ", key);
    return false;
}

static bool check_keys(HeaderParser *parser, const cJSON *object, NumberRole role)
{
    if (!json_check_type(object, cJSON_Object, parser->err))
        return false;
    for (const cJSON *value = object->child; value; value = value->next) {
        if (choice_find(KEYS_BY_ROLE[role], value->string) < 0)
            return refuse(parser, "the key %s is not one of %s", quoted(value->string).text, KEYS_BY_ROLE[role]);
        if (member(object, value->string) != value)
            return refuse(parser, "the key %s is repeated", quoted(value->string).text);
        int json_type = strcmp(value->string, "when") == 0                ? cJSON_Object
                        : choice_find("offset|value", value->string) >= 0 ? cJSON_Number
                                                                          : cJSON_String;
        if (!json_check_type(value, json_type, parser->err))
            return fail_at_key(parser, value->string);
    }
    const char *const required[] = {"offset", "type", "value"};
    for (size_t i = 0; i < COUNT_OF(required) - (role != NUMBER_EXPECTED); i++)
        if (!member(object, required[i]))
            return refuse(parser, "the key \"%s\" is missing", required[i]);
    return true;
}

static bool read_type(HeaderParser *parser, const char *name, ScalarType *type)
{
    return (type_from_name(name, strlen(name), type) && type_is_integer(*type) && *type != TYPE_BOOL) ||
           refuse(parser, "%s is not one of u8, u16, u32, u64, i8, i16, i32 and i64", quoted(name).text);
}

static bool read_value(HeaderParser *parser, const cJSON *value, HeaderNumber *number)
{
    bool is_signed = type_is_signed(number->type);
    uint64_t largest = UINT64_MAX >> (64 - 8 * type_size(number->type) + is_signed);
    int64_t least = is_signed ? -(int64_t)MIN(largest + 1, MAX_HEADER_BYTES) : 0;
    if (!json_check_integer(value, least, (int64_t)MIN(largest, MAX_HEADER_BYTES), parser->err))
        return false;
    number->value = (uint64_t)(int64_t)value->valuedouble;
    return true;
}

static bool read_number(HeaderParser *parser, const cJSON *object, NumberRole role, HeaderNumber *number)
{
    if (!check_keys(parser, object, role))
        return false;
    const cJSON *offset = member(object, "offset"), *endian = member(object, "endian"),
                *description = member(object, "description"), *when = member(object, "when");
    number->big_endian = parser->big_endian;
    if (!json_check_integer(offset, 0, MAX_RECORD_BYTES, parser->err))
        return fail_at_key(parser, "offset");
    number->offset = (uint32_t)offset->valuedouble;
    if (!read_type(parser, member(object, "type")->valuestring, &number->type))
        return fail_at_key(parser, "type");
    if (endian && !json_read_endian(endian, &number->big_endian, parser->err))
        return fail_at_key(parser, "endian");
    if (role == NUMBER_EXPECTED && !read_value(parser, member(object, "value"), number))
        return fail_at_key(parser, "value");
    if (description)
        number->description = arena_printf(parser->arena, "%s", description->valuestring);
    if (when) {
        HeaderNumber *condition = ARENA_NEW(parser->arena, HeaderNumber, 1);
        number->when = condition;
        if (!read_number(parser, when, NUMBER_EXPECTED, condition))
            return fail_at_key(parser, "when");
    }
    return role != NUMBER_OPTIONAL || header_number_end(number) <= parser->header_limit ||
           refuse(parser, "the %s lies outside the header, since \"header_bytes\" is %" PRIu64,
                  header_number_place(number).text, parser->header_limit);
}

/* Reads a key of the top object, if it is a number to be found in the header. */
static bool read_one(HeaderParser *parser, const char *key, NumberRole role, const HeaderNumber **out)
{
    const cJSON *object = member(parser->top, key);
    if (!cJSON_IsObject(object))
        return true;
    HeaderNumber *number = ARENA_NEW(parser->arena, HeaderNumber, 1);
    *out = number;
    return read_number(parser, object, role, number) || fail_at_key(parser, key);
}

/* Reads a key of the top object, if it is a list of such numbers, or just one. */
static bool read_list(HeaderParser *parser, const char *key, NumberRole role, HeaderNumbers *out)
{
    const cJSON *list = member(parser->top, key);
    if (!cJSON_IsArray(list)) {
        out->count = cJSON_IsObject(list);
        return read_one(parser, key, role, &out->items);
    }
    size_t count = (size_t)cJSON_GetArraySize(list);
    if (count > MAX_HEADER_NUMBERS)
        return refuse(parser, "%s: %zu numbers pass the limit of %d", key, count, MAX_HEADER_NUMBERS);
    HeaderNumber *numbers = ARENA_NEW(parser->arena, HeaderNumber, count);
    *out = (HeaderNumbers){numbers, count};
    const cJSON *item = list->child;
    for (size_t i = 0; i < count; i++, item = item->next)
        if (!read_number(parser, item, role, &numbers[i]))
            return fail_at_key(parser, arena_printf(parser->arena, "%s[%zu]", key, i));
    return true;
}

/* Reads a key of the top object, if the schema itself gives the number. */
static bool read_fixed(HeaderParser *parser, const char *key, int64_t least, uint64_t *out)
{
    const cJSON *value = member(parser->top, key);
    if (!cJSON_IsNumber(value))
        return true;
    if (!json_check_integer(value, least, MAX_HEADER_BYTES, parser->err))
        return fail_at_key(parser, key);
    *out = (uint64_t)value->valuedouble;
    return true;
}

static bool read_magic(HeaderParser *parser, HeaderKeys *keys)
{
    const char *magic = cJSON_GetStringValue(member(parser->top, "magic"));
    if (!magic)
        return true;
    keys->magic = arena_printf(parser->arena, "%s", magic);
    return *magic || refuse(parser, "magic: the text cannot be empty");
}

bool header_keys_from_json(Arena *arena, const cJSON *top, bool big_endian, Layout *layout, Error *err)
{
    HeaderParser parser = {.arena = arena, .top = top, .big_endian = big_endian, .err = err};
    HeaderKeys *keys = ARENA_NEW(arena, HeaderKeys, 1);
    if (!read_fixed(&parser, "header_bytes", 0, &layout->header_bytes) ||
        !read_one(&parser, "header_bytes", NUMBER_SIZE, &keys->header_bytes))
        return false;
    parser.header_limit = keys->header_bytes ? UINT64_MAX : layout->header_bytes;
    if (!read_magic(&parser, keys) || !read_list(&parser, "expect", NUMBER_EXPECTED, &keys->expect) ||
        !read_one(&parser, "size", NUMBER_SIZE, &keys->size) ||
        !read_fixed(&parser, "records", 1, &keys->fixed_records) ||
        !read_list(&parser, "records", NUMBER_OPTIONAL, &keys->records) ||
        !read_one(&parser, "trailer_offset", NUMBER_OPTIONAL, &keys->trailer_offset))
        return false;
    if (keys->magic || keys->expect.count || keys->header_bytes || keys->size || keys->fixed_records ||
        keys->records.count || keys->trailer_offset)
        layout->header_keys = keys;
    return true;
}
