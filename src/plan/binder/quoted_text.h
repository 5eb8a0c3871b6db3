/* plan/binder/quoted_text.h: "text" in an expression. */
#pragma once

#include "expression/term.h"

/* Like `term_text`; but text in `time_format`, which may be NULL, can also be a time, as ISO 8601 text can. */
Term plan_quoted_text(const BuildContext *context, const char *time_format, const char *text);

/* Whether it is quoted text such as "2024/03/01", which is a time beside a time, but does not make a cell one. */
bool quoted_text_has_slashes(Term term);

/* For `term`, which untyped cells are to be ordered against. If it looks like a date but is only text, that is refused
 * under a `time_format`, and otherwise gets a `note`. */
void check_quoted_date(const BuildContext *context, const char *time_format, Term term, const char **note);
