/* batch/verbatim_cells.h: what a reader of delimited text offers writers, so that cells keep their spelling. */
#pragma once

#include "batch/dialect.h"
#include "batch/reader.h"

/* How the file that named the columns is written. */
typedef struct {
    Dialect dialect;
    bool crlf;
    const char *file_name;
    Dialect output; /* what `set_dialect` has set */
} TextForm;

/* Call these before the first chunk is taken. */
struct VerbatimCells {
    TextForm (*form)(const Reader *self);
    /* Sets the dialect in which USE_VERBATIM, `pass_through` and `heading` give their cells. */
    void (*set_dialect)(Reader *self, Dialect dialect);
    /* Asks for `count` neighbouring columns as one Span, separators and all. Returns its offset in the records. */
    uint32_t (*pass_through)(Reader *self, size_t column, size_t count);
    /* A column's cell in the header. It lasts until the next call. */
    bool (*heading)(Reader *self, size_t column, STRING *cell, Error *err);
};
