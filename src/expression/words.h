/* expression/words.h: the names and numbers in an expression's text. */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

/* How many letters, digits, underscores and dots `text` starts with. */
size_t word_length(const char *text);

/* Whether `text` starts with just that word, in any letter case. */
bool word_is(const char *text, const char *word);

/* Whether `text` starts as 2024-03-01 does. */
bool word_is_date(const char *text);

/* Reads a decimal or hexadecimal number or a duration, and moves past it. Returns it as decimal text, or NULL. */
const char *word_number(Arena *arena, const char **cursor, bool *is_duration);

/* A number as decimal text. */
const char *word_of_number(Arena *arena, NUMBER number);
