/* format/cell_value.h: the text of one cell, read as a value. */
#pragma once

#include "base/error.h"
#include "number/number_text.h"
#include "record/layout.h"

/* The marks that numbers are written with. */
typedef struct {
    bool decimal_comma;
    int thousands; /* a byte, or 0 for none */
} NumberStyle;

/* Like `parse_value`, but in `style`, and with blanks allowed around the number. */
ParseResult cell_parse(NumberStyle style, ScalarType type, const char *text, size_t length, void *value);

/* Like `parse_iso_time`, with blanks allowed around the time. */
ParseResult cell_parse_time(const char *text, size_t length, NUMBER *seconds);

/* Like `parse_timestamp`, with blanks allowed; a failure is ERROR_DATA. */
MUST_CHECK bool cell_parse_timestamp(const char *text, size_t length, TimeUnit unit, void *count, Error *err);

/* Reads `text` from the command line as a value of `leaf`, which is a number or a timestamp. */
MUST_CHECK bool cell_parse_given(const Leaf *leaf, const char *text, void *value, Error *err);

/* Whether the cell is one of `words`, with or without the blanks around it. */
bool cell_is_among(const char *text, size_t length, const char *const *words, size_t count);

/* Whether a cell that is not a number says that there is none: blanks alone, NA, N/A, null or NULL. */
bool cell_means_missing(const char *text, size_t length);

/* Words a failed `cell_parse` as ERROR_DATA. */
void cell_explain(NumberStyle style, ScalarType type, const char *text, size_t length, ParseResult result, Error *err);

/* Fails if text of `length` is too long for char[size]. */
MUST_CHECK bool cell_fits_char(const char *text, size_t length, size_t size, Error *err);
