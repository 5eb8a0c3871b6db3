/* schema/syntax/header_json.h: the keys of a JSON schema that describe a file's header. Private to schema/. */
#pragma once

#include "base/arena.h"
#include "schema/layout.h"

#include <cjson/cJSON.h>

/* Sets the layout's `header_bytes` and `header_keys` from the top object of a schema, whose keys are known to have the
 * right JSON types. `big_endian` is the order that the numbers inherit. Errors start with a path in the schema. */
MUST_CHECK bool header_keys_from_json(Arena *arena, const cJSON *top, bool big_endian, Layout *layout, Error *err);
