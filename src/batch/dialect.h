/* batch/dialect.h: the marks that delimited text is written with. Readers hand verbatim cells to writers in one. */
#pragma once

#include <stdbool.h>

enum {
    MARK_NONE = -1,    /* the dialect has no such mark */
    MARK_BLANKS = ' ', /* as a separator: any run of spaces and tabs */
};

/* Each mark is a byte as an unsigned value, or MARK_NONE. */
typedef struct {
    int separator;
    int quote;
    int comment; /* starts a row that is skipped */
    int newline; /* '\n', which a '\r' may precede; or '\r' alone */
    int escape;  /* within quotes, makes the next byte plain text */
    bool trims;  /* blanks round a cell are no part of it */
} Dialect;

/* Whether one byte parts the cells, and only a doubled quote is special within them. Vectors and GPUs need that. */
static inline bool dialect_is_plain(const Dialect *dialect)
{
    return dialect->separator != MARK_BLANKS && dialect->escape == MARK_NONE && !dialect->trims;
}

/* The marks that numbers are written with. */
typedef struct {
    bool decimal_comma;
    int thousands; /* a byte, or 0 for none */
} NumberStyle;
