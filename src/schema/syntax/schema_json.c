#include "schema/syntax/schema_json.h"

#include "schema/field_tree.h"
#include "schema/syntax/header_json.h"
#include "schema/syntax/json_text.h"

#include <inttypes.h>
#include <string.h>

/* What a JSON object describes. */
typedef enum { ROLE_TOP = 1, ROLE_RECORD = 2, ROLE_VALUE = 4 } Role;

enum { ANY_FIELD = ROLE_RECORD | ROLE_VALUE, ANY_RECORD = ROLE_TOP | ROLE_RECORD, ANYWHERE = ROLE_TOP | ANY_FIELD };

typedef struct {
    Arena *scratch;
    Layout *layout;
    NameList formats; /* the values that the key "format" may have */
    BadField bad;
    Error *err;
} JsonParser;

/* A key of a schema. `read` gets a value of the right JSON type, and leaves the position out of its message.
 * header_json.c reads the keys that describe a file's header. */
typedef struct {
    const char *name;
    int roles;
    int json_types;
    bool (*read)(JsonParser *parser, const cJSON *value, Field *field);
} Key;

#define refuse(parser, ...) fail((parser)->err, ERROR_USAGE, __VA_ARGS__)

static bool read_bounded(JsonParser *parser, const cJSON *value, uint32_t least, uint32_t *out)
{
    if (!json_check_integer(value, least, MAX_RECORD_BYTES, parser->err))
        return false;
    *out = (uint32_t)value->valuedouble;
    return true;
}

static bool read_name(JsonParser *parser, const cJSON *value, Field *field)
{
    field->name = value->valuestring;
    return *field->name || refuse(parser, "a name cannot be empty");
}

static bool read_type(JsonParser *parser, const cJSON *value, Field *field)
{
    return field_set_type(field, value->valuestring, strlen(value->valuestring), parser->err);
}

static bool read_count(JsonParser *parser, const cJSON *value, Field *field)
{
    return read_bounded(parser, value, 1, &field->count);
}

static bool read_offset(JsonParser *parser, const cJSON *value, Field *field)
{
    field->has_offset = true;
    return read_bounded(parser, value, 0, &field->offset);
}

static bool read_endian(JsonParser *parser, const cJSON *value, Field *field)
{
    return json_read_endian(value, &field->big_endian, parser->err);
}

static bool read_packed(JsonParser *parser, const cJSON *value, Field *record)
{
    (void)parser;
    record->packed = cJSON_IsTrue(value);
    return true;
}

static bool read_align(JsonParser *parser, const cJSON *value, Field *record)
{
    if (!read_bounded(parser, value, 1, &record->align))
        return false;
    if (record->align & (record->align - 1))
        return refuse(parser, "%" PRIu32 " is not a power of two", record->align);
    return true;
}

static bool read_size(JsonParser *parser, const cJSON *value, Field *record)
{
    if (cJSON_IsNumber(value))
        return read_bounded(parser, value, 1, &record->size);
    return !record->parent || refuse(parser, "only the top record can take its size from the file's header");
}

static bool read_format(JsonParser *parser, const cJSON *value, Field *top)
{
    (void)top;
    NameList formats = parser->formats;
    for (size_t i = 0; i < formats.count; i++) {
        if (strcmp(value->valuestring, formats.names[i]) == 0) {
            parser->layout->format = formats.names[i];
            return true;
        }
    }
    error_set(parser->err, ERROR_USAGE, "%s is not a format; the formats are", quoted(value->valuestring).text);
    for (size_t i = 0; i < formats.count; i++)
        error_append(parser->err, "%s %s", i ? "," : "", formats.names[i]);
    return false;
}

static bool read_unit(JsonParser *parser, const cJSON *value, Field *field)
{
    return field_set_unit(field, value->valuestring, strlen(value->valuestring), parser->err);
}

/* Only allocates the fields. They are read last, since they inherit from keys that may follow this one. */
static bool read_fields(JsonParser *parser, const cJSON *value, Field *record)
{
    int depth = 1;
    for (const Field *outer = record->parent; outer; outer = outer->parent)
        depth++;
    if (depth > MAX_DEPTH)
        return refuse(parser, "records are nested past the limit of %d levels", MAX_DEPTH);
    record->field_count = cJSON_GetArraySize(value);
    if (record->field_count == 0)
        return refuse(parser, "a record needs at least one field");
    if (record->field_count > MAX_LEAVES)
        return refuse(parser, "%zu fields pass the limit of %d leaves", record->field_count, MAX_LEAVES);
    record->fields = ARENA_NEW(parser->scratch, Field, record->field_count);
    return true;
}

static const Key keys[] = {
    {"$schema", ROLE_TOP, cJSON_String, NULL},
    {"name", ANYWHERE, cJSON_String, read_name},
    {"description", ANYWHERE, cJSON_String, NULL},
    {"type", ROLE_VALUE, cJSON_String, read_type},
    {"unit", ROLE_VALUE, cJSON_String, read_unit},
    {"fields", ANY_RECORD, cJSON_Array, read_fields},
    {"count", ANY_FIELD, cJSON_Number, read_count},
    {"offset", ANY_FIELD, cJSON_Number, read_offset},
    {"endian", ANYWHERE, cJSON_String, read_endian},
    {"packed", ANY_RECORD, cJSON_True | cJSON_False, read_packed},
    {"align", ANY_RECORD, cJSON_Number, read_align},
    {"size", ANY_RECORD, cJSON_Number | cJSON_Object, read_size},
    {"header_bytes", ROLE_TOP, cJSON_Number | cJSON_Object, NULL},
    {"format", ROLE_TOP, cJSON_String, read_format},
    {"magic", ROLE_TOP, cJSON_String, NULL},
    {"expect", ROLE_TOP, cJSON_Array, NULL},
    {"records", ROLE_TOP, cJSON_Number | cJSON_Array | cJSON_Object, NULL},
    {"trailer_offset", ROLE_TOP, cJSON_Object, NULL},
};

static const Key *find_key(const char *name)
{
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

/* Appends the keys that `role` takes to the message, and returns false. */
static bool suggest_keys(JsonParser *parser, Role role)
{
    const char *subject = role == ROLE_TOP ? "the top record" : role == ROLE_RECORD ? "a nested record" : "a value";
    error_append(parser->err, "; %s takes", subject);
    const char *separator = " ";
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (key->roles & role) {
            error_append(parser->err, "%s%s", separator, key->name);
            separator = ", ";
        }
    }
    return false;
}

static bool read_keys(JsonParser *parser, const cJSON *object, Role role, Field *field)
{
    bool seen[COUNT_OF(keys)] = {0};
    for (const cJSON *value = object->child; value; value = value->next) {
        const Key *key = find_key(value->string);
        parser->bad = (BadField){field, key ? key->name : NULL};
        if (!key || !(key->roles & role)) {
            error_set(parser->err, ERROR_USAGE, key ? "the key %s does not belong here" : "unknown key %s",
                      quoted(value->string).text);
            return suggest_keys(parser, role);
        }
        if (seen[key - keys])
            return refuse(parser, "the key is repeated");
        seen[key - keys] = true;
        if (!json_check_type(value, key->json_types, parser->err) || (key->read && !key->read(parser, value, field)))
            return false;
    }
    return true;
}

static bool check_value(JsonParser *parser, const Field *field, bool has_type)
{
    if (!has_type)
        return refuse(parser, "%s needs \"type\", or \"fields\" if it is a record", quoted(field->name).text);
    parser->bad.key = field->unit ? "unit" : NULL;
    return field_check_unit(field, "\"unit\": \"ms\"", parser->err);
}

static bool read_object(JsonParser *parser, const cJSON *object, Field *field)
{
    parser->bad = (BadField){field, NULL};
    if (!json_check_type(object, cJSON_Object, parser->err))
        return false;
    const cJSON *fields = cJSON_GetObjectItemCaseSensitive(object, "fields");
    const cJSON *type = cJSON_GetObjectItemCaseSensitive(object, "type");
    Role role = !field->parent ? ROLE_TOP : fields ? ROLE_RECORD : ROLE_VALUE;
    if (role == ROLE_RECORD && type)
        return refuse(parser, "a field has \"type\" or \"fields\", not both");
    if (!read_keys(parser, object, role, field))
        return false;

    parser->bad.key = NULL;
    if (role != ROLE_TOP && !field->name)
        return refuse(parser, "the key \"name\" is missing");
    if (role == ROLE_VALUE)
        return check_value(parser, field, type != NULL);
    if (!field->fields)
        return refuse(parser, "the key \"fields\" is missing");

    const cJSON *item = fields->child;
    for (size_t i = 0; i < field->field_count; i++, item = item->next) {
        field->fields[i] = (Field){.parent = field, .big_endian = field->big_endian};
        if (!read_object(parser, item, &field->fields[i]))
            return false;
    }
    return true;
}

/* Puts "fields[2].fields[0].type: " before the message, from right to left. */
static void prepend_path(BadField bad, Error *err)
{
    const char *separator = ": ";
    if (bad.key) {
        error_prepend(err, "%s%s", bad.key, separator);
        separator = ".";
    }
    for (const Field *field = bad.field; field->parent; field = field->parent) {
        error_prepend(err, "fields[%td]%s", field - field->parent->fields, separator);
        separator = ".";
    }
}

bool schema_from_json(Arena *arena, const char *text, size_t length, NameList formats, Layout *layout, Error *err)
{
    cJSON *root;
    if (!json_text_parse(text, length, &root, err))
        return false;
    *layout = (Layout){0};
    Arena scratch = {.exhausted = arena->exhausted};
    JsonParser parser = {.scratch = &scratch, .layout = layout, .formats = formats, .err = err};
    Field top = {0};
    bool ok = read_object(&parser, root, &top) && //
              field_tree_flatten(arena, &scratch, &top, layout, &parser.bad, err);
    if (!ok)
        prepend_path(parser.bad, err);
    else if (top.name)
        layout->name = arena_copy(arena, top.name, strlen(top.name));
    ok = ok && header_keys_from_json(arena, root, top.big_endian, layout, err);
    arena_free(&scratch);
    cJSON_Delete(root);
    return ok;
}
