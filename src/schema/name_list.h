/* schema/name_list.h: field names as they are written in options. A name that holds a separator goes in backticks, and
 * a backtick within those is doubled. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char **names;
    size_t count;
} NameList;

/* Returns the text between the quote mark at `*cursor` and the one that closes it, and moves past them. A doubled mark
 * stands for one. NULL, with the cursor unmoved, if the quote is never closed. */
const char *text_unquote(Arena *arena, const char **cursor);

/* Reads one name at `*cursor`, up to any byte of `stops` or the end, and leaves the cursor there. Blanks around a
 * name are dropped. An empty bare name and an open backtick are ERROR_USAGE. */
MUST_CHECK bool name_read(Arena *arena, const char **cursor, const char *stops, const char **name, Error *err);

/* Adds the names of "a,b,`c,d`" to `list`. */
MUST_CHECK bool name_list_add(Arena *arena, NameList *list, const char *text, Error *err);

/* A name, and the position at which it was declared. */
typedef struct {
    const char *name;
    size_t position;
} NameUse;

/* The first use of a name that an earlier position has too, or NULL. Sorts `uses`. */
const NameUse *first_repeated_name(NameUse *uses, size_t count);

/* The name as an option takes it: in backticks, unless it is made of letters, digits, underscores and dots. */
const char *name_spelled(Arena *arena, const char *name);

/* The text as one word of a shell's command line, in single quotes if it needs them. */
const char *shell_word(Arena *arena, const char *text);
