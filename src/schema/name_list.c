#include "schema/name_list.h"

#include "base/order.h"

#include <ctype.h>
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
    return order ? order : ORDER_OF(a->position, b->position);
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

/* `text` between two `mark`s, with each `mark` within it written as `escaped`. Text that has only letters, digits and
 * bytes of `plain` stays as it is. */
static const char *enclosed(Arena *arena, const char *text, const char *plain, char mark, const char *escaped)
{
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr(plain, *at)))
        at++;
    if (!*at && at > text)
        return text;
    char *start = ARENA_NEW(arena, char, strlen(text) * strlen(escaped) + 3), *end = start;
    *end++ = mark;
    for (at = text; *at; at++)
        end = *at == mark ? stpcpy(end, escaped) : mempcpy(end, at, 1);
    *end = mark;
    return start;
}

const char *name_spelled(Arena *arena, const char *name)
{
    return enclosed(arena, name, "_.", '`', "``");
}

const char *shell_word(Arena *arena, const char *text)
{
    return enclosed(arena, text, "_.,:/+-=", '\'', "'\\''");
}
