/* plan/quoted_text.h: "text" in an expression. */
#pragma once

#include "expression/term.h"

/* Like `term_text`; but text in `time_format`, which may be NULL, can also be a time, as ISO 8601 text can. */
Term plan_quoted_text(const Site *site, const char *time_format, const char *text);
