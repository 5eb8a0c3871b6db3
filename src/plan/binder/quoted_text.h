/* plan/binder/quoted_text.h: "text" in an expression. */
#pragma once

#include "expression/term.h"

/* Like `term_text`; but text in `time_format`, which may be NULL, can also be a time, as ISO 8601 text can. */
Term plan_quoted_text(const BuildContext *context, const char *time_format, const char *text);

/* Whether the term is quoted text such as "2024/03/01". Such text is a time when compared with a time, but does not
 * cause an untyped cell to be read as one. */
bool quoted_text_has_slashes(Term term);

/* Checks a term that untyped cells will be ordered against. Text that looks like a date, but would be compared as text,
 * is refused under a `time_format` and otherwise gets a note. Returns that note, or NULL. */
const char *check_quoted_date(const BuildContext *context, const char *time_format, Term term);
