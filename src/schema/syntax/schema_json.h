/* schema/syntax/schema_json.h: the JSON form of a layout. Private to schema/. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"
#include "schema/name_list.h"

/* The byte of `text` at `length` is a NUL. Errors start with a position in the schema, but do not name the file. */
MUST_CHECK bool schema_from_json(Arena *arena, const char *text, size_t length, NameList formats, Layout *layout,
                                 Error *err);
