/* schema/syntax/schema_json.h: the JSON form of a layout. Private to schema/. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"

/* The value of the key `format`; NULL for FORMAT_UNSET. */
const char *schema_format_name(Format format);

/* The byte of `text` at `length` is a NUL. Errors start with a position in the schema, but do not name the file. */
MUST_CHECK bool schema_from_json(Arena *arena, const char *text, size_t length, Layout *layout, Error *err);
