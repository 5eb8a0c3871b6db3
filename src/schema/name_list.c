#include "schema/name_list.h"

#include <stdlib.h>
#include <string.h>

const char *text_unquote(Arena *arena, const char **cursor)
{
    char quote = **cursor;
    const char *end = *cursor + 1;
    while ((end = strchr(end, quote)) && end[1] == quote)
        end += 2;
    if (!end)
        return NULL;
    char *text = ARENA_NEW(arena, char, end - *cursor), *out = text;
    for (const char *at = *cursor + 1; at < end; at += *at == quote ? 2 : 1)
        *out++ = *at;
    *cursor = end + 1;
    return text;
}

bool name_read(Arena *arena, const char **cursor, const char *stops, const char **name, Error *err)
{
    *cursor += strspn(*cursor, " \t");
    if (**cursor == '`') {
        *name = text_unquote(arena, cursor);
        if (!*name)
            return fail(err, ERROR_USAGE, "the backtick in %s is not closed", quoted(*cursor).text);
        *cursor += strspn(*cursor, " \t");
        if (**cursor && !strchr(stops, **cursor))
            return fail(err, ERROR_USAGE, "unexpected %s after a name in backticks", quoted(*cursor).text);
        return true;
    }
    const char *start = *cursor;
    size_t length = strcspn(start, stops);
    *cursor += length;
    while (length && (start[length - 1] == ' ' || start[length - 1] == '\t'))
        length--;
    if (!length)
        return fail(err, ERROR_USAGE, "a name is missing");
    *name = arena_copy(arena, start, length);
    return true;
}

bool name_list_add(Arena *arena, NameList *list, const char *text, Error *err)
{
    do {
        if (!name_read(arena, &text, ",", ARENA_PUSH(arena, list->names, list->count), err))
            return false;
    } while (*text++ == ',');
    return true;
}

static int by_name_then_position(const void *left, const void *right)
{
    const NameUse *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

const NameUse *first_repeated_name(NameUse *uses, size_t count)
{
    qsort(uses, count, sizeof *uses, by_name_then_position);
    const NameUse *first = NULL;
    for (size_t i = 1; i < count; i++)
        if (strcmp(uses[i - 1].name, uses[i].name) == 0 && (!first || uses[i].position < first->position))
            first = &uses[i];
    return first;
}
