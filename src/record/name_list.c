#include "record/name_list.h"

#include <string.h>

static bool read_backticked(Arena *arena, const char **cursor, const char **name, Error *err)
{
    const char *end = *cursor + 1;
    while ((end = strchr(end, '`')) && end[1] == '`')
        end += 2;
    if (!end)
        return fail(err, ERROR_USAGE, "the backtick in %s is not closed", quoted(*cursor).text);
    char *copy = ARENA_NEW(arena, char, end - *cursor);
    *name = copy;
    for (const char *at = *cursor + 1; at < end; at += *at == '`' ? 2 : 1)
        *copy++ = *at;
    *cursor = end + 1;
    return true;
}

bool name_read(Arena *arena, const char **cursor, const char *stops, const char **name, Error *err)
{
    *cursor += strspn(*cursor, " \t");
    if (**cursor == '`') {
        if (!read_backticked(arena, cursor, name, err))
            return false;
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
