/* plan/comparison.h: the text of `compare`'s argument, parsed. */
#pragma once

#include "base/arena.h"

typedef enum { SIDE_FIELD, SIDE_NUMBER, SIDE_TEXT } SideKind;

typedef struct {
    SideKind kind;
    const char *text; /* a name or text without its quotes, or a number as written */
} Side;

typedef enum { IS_EQUAL, IS_UNEQUAL, IS_LESS, IS_AT_MOST, IS_GREATER, IS_AT_LEAST } Relation;

typedef struct {
    Side left; /* always a field: "3 < x" is turned round */
    Relation relation;
    Side right;
} Comparison;

/* A mistake is ERROR_USAGE, with its position. */
MUST_CHECK bool comparison_parse(Arena *arena, const char *text, Comparison *comparison, Error *err);
