/* -t: a flat record in one line. */
#include "schema/field_tree.h"
#include "schema/name_list.h"
#include "schema/syntax/schema.h"

#include <stdlib.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads "[3]". */
static bool read_count(const char **cursor, Field *field, Error *err)
{
    const char *digits = skip_blanks(*cursor + 1);
    size_t length = strspn(digits, "0123456789");
    const char *close = skip_blanks(digits + length);
    if (!length || *close != ']')
        return fail(err, ERROR_USAGE, "%s is not a count such as [3]", excerpt(*cursor, strcspn(*cursor, ",")).text);
    unsigned long long count = strtoull(digits, NULL, 10); /* saturates */
    if (count < 1 || count > MAX_RECORD_BYTES)
        return fail(err, ERROR_USAGE, "the count %s is not from 1 to %d", excerpt(digits, length).text,
                    MAX_RECORD_BYTES);
    field->count = count;
    *cursor = skip_blanks(close + 1);
    return true;
}

/* Reads "(ms)". */
static bool read_unit(const char **cursor, Field *field, Error *err)
{
    const char *name = skip_blanks(*cursor + 1);
    size_t length = strcspn(name, ",[) \t");
    const char *close = skip_blanks(name + length);
    if (*close != ')')
        return fail(err, ERROR_USAGE, "%s is not a unit such as (ms)", excerpt(*cursor, strcspn(*cursor, ",")).text);
    *cursor = skip_blanks(close + 1);
    return field_set_unit(field, name, length, err);
}

/* Reads ":f32[3]" or ":timestamp(ms)", up to the comma or the end. */
static bool read_type(const char **cursor, Field *field, Error *err)
{
    const char *type = **cursor == ':' ? skip_blanks(*cursor + 1) : *cursor;
    size_t length = strcspn(type, ",[( \t");
    if (!length)
        return fail(err, ERROR_USAGE, "the type is missing; write NAME:TYPE, as in price:f64");
    if (!field_set_type(field, type, length, err)) {
        if (memchr(type, ':', length))
            error_append(err, "; a name that holds \":\" goes in backticks");
        return false;
    }
    *cursor = skip_blanks(type + length);
    if (**cursor == '(' && field->is_timestamp && !read_unit(cursor, field, err))
        return false;
    if (!field_check_unit(field, "timestamp(ms)", err))
        return false;
    if (**cursor == '[' && !read_count(cursor, field, err))
        return false;
    if (**cursor && **cursor != ',')
        return fail(err, ERROR_USAGE, "unexpected %s after the type", excerpt(*cursor, strcspn(*cursor, ",")).text);
    return true;
}

static bool read_fields(Arena *scratch, const char *cursor, Field *top, Error *err)
{
    do {
        Field *field = ARENA_PUSH(scratch, top->fields, top->field_count);
        field->parent = top;
        if (!name_read(scratch, &cursor, ":,", &field->name, err))
            return false;
        if (!*field->name)
            return fail(err, ERROR_USAGE, "a name is empty");
        if (!read_type(&cursor, field, err)) {
            error_prepend(err, "field %s: ", quoted(field->name).text);
            return false;
        }
    } while (*cursor++ == ',');
    return true;
}

bool schema_from_types(Arena *arena, const char *types, bool packed, Layout *layout, Error *err)
{
    Arena scratch = {.exhausted = arena->exhausted};
    Field top = {.packed = packed};
    BadField bad;
    *layout = (Layout){0};
    bool ok = read_fields(&scratch, types, &top, err) && //
              field_tree_flatten(arena, &scratch, &top, layout, &bad, err);
    if (!ok)
        error_prepend(err, "-t: ");
    arena_free(&scratch);
    return ok;
}
