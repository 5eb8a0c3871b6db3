/* schema/syntax/python_string.h: names as Python's string literals. Private to schema/.
 *
 * Names are UTF-8. A byte that is no part of a character is U+DC00 plus its value, as in Python's own file names.
 */
#pragma once

#include "base/arena.h"

#include <stdio.h>

/* Reads from the quote at `*cursor` to past the one that closes it, before `end`. The source is UTF-8, or else Latin-1.
 * NULL, with the cursor unmoved, if that is no literal or it holds a NUL. */
const char *python_string_read(Arena *arena, const char **cursor, const char *end, bool is_utf8);

/* In single quotes, and in printable ASCII alone. */
void python_string_print(const char *text, FILE *out);
