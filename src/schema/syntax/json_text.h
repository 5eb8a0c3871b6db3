/* schema/syntax/json_text.h: cJSON's parser, made strict and bounded. Private to schema/. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

/* Parses `text`, whose byte at `length` is a NUL. No string of the result hides a NUL, but keys may be repeated.
 * Errors start with the line and column. The caller frees `*root` with cJSON_Delete. */
MUST_CHECK bool json_text_parse(const char *text, size_t length, cJSON **root, Error *err);
