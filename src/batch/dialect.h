/* batch/dialect.h: the marks that delimited text is written with. Readers hand verbatim cells to writers in one. */
#pragma once

#include <stdbool.h>

enum {
    MARK_NONE = -1,    /* the dialect has no such mark */
    MARK_BLANKS = ' ', /* as a separator: any run of spaces and tabs */
};

/* Each member is a byte as an unsigned value, or MARK_NONE. */
typedef struct {
    int separator;
    int quote;
    int comment; /* starts a row that is skipped */
    int newline; /* '\n', which a '\r' may precede; or '\r' alone */
} Dialect;

/* The marks that numbers are written with. */
typedef struct {
    bool decimal_comma;
    int thousands; /* a byte, or 0 for none */
} NumberStyle;
