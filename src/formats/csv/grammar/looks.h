/* formats/csv/grammar/looks.h: what a cell seems to be. These guesses serve notes and advice, and tell a title from a
 * header.
 */
#pragma once

#include "formats/text/cells/contents.h"

#include <stddef.h>

/* Whether any of the `count` cells of `text` looks like a value. */
bool csv_has_value(const uint8_t *text, const Span *cells, size_t count);

/* Whether an unquoted cell is a usual way to write that there is no value, such as n/a, - or #DIV/0!. */
bool csv_looks_missing(STRING cell);

/* Whether an unquoted cell is the label of a row of totals. */
bool csv_looks_like_total(STRING cell);
