/* formats/text/formula_guard.h: cells that a spreadsheet shows as text, and does not run. */
#pragma once

#include "formats/text/text_output.h"

enum { GUARD_BYTES = 4 }; /* two quotes, and an apostrophe that may be doubled */

/* Writes `text` as a cell, with an apostrophe before its value if that would be taken for a formula, and returns the
 * end. With `is_verbatim` it is a cell already. `out` has room for 2 * length + GUARD_BYTES.
 *
 *     =1+1  ->  '=1+1        "@a,b"  ->  "'@a,b"        -5  ->  -5
 */
char *put_guarded(const TextStyle *style, STRING text, bool is_verbatim, char *out);
