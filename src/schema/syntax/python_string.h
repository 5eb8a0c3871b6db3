/* schema/syntax/python_string.h: names as Python's string literals. Private to schema/.
 *
 * Names are UTF-8. A byte that is no part of a character is U+DC00 plus its value, as in Python's own file names.
 */
#pragma once

#include "base/arena.h"

#include <stdio.h>

/* Reads the literal whose quote is at `*cursor`, and moves past it. The source is UTF-8 or else Latin-1, and stops at
 * `end`. NULL, with the cursor unmoved, if the literal is malformed or holds a NUL. */
const char *python_string_read(Arena *arena, const char **cursor, const char *end, bool is_utf8);

/* Prints `text` as a literal in single quotes, using only printable ASCII. */
void python_string_print(const char *text, FILE *out);
