/* schema/syntax/json_text.h: cJSON's parser, made strict and bounded. Private to schema/. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>
#include <stdint.h>

/* Parses `text`, whose byte at `length` is a NUL. No string of the result hides a NUL, but keys may be repeated.
 * Errors start with the line and column. The caller frees `*root` with cJSON_Delete. */
MUST_CHECK bool json_text_parse(const char *text, size_t length, cJSON **root, Error *err);

/* The errors of these checks leave out the value's position. */

/* `json_types` are cJSON's type bits. */
MUST_CHECK bool json_check_type(const cJSON *value, int json_types, Error *err);

/* Checks that a number is whole, and within bounds that a double holds exactly. */
MUST_CHECK bool json_check_integer(const cJSON *value, int64_t least, int64_t most, Error *err);

/* Reads the string of the key "endian". */
MUST_CHECK bool json_read_endian(const cJSON *value, bool *big_endian, Error *err);
