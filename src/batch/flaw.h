/* batch/flaw.h: something amiss in a row of text, which a reader has gone past and lists in the row's batch. */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

typedef enum {
    FLAW_CELL_COUNT,      /* the row has too few or too many cells */
    FLAW_BAD_CELL,        /* a cell that the command uses does not parse */
    FLAW_BAD_SYNTAX,      /* the row is no record of its format */
    FLAW_REPEATED_HEADER, /* the row is a copy of the header */
    FLAW_HOLE,            /* a blank row was skipped, though it has the shape of a record */
    FLAW_PADDED_CELL,     /* a cell that is used as text has blanks round it */
    FLAW_TOTAL_ROW,       /* the last row of a file is labelled as a total */
} FlawKind;

typedef enum {
    REMEDY_NONE,    /* the row was read as it stands, and deserves at most a note */
    REMEDY_DROPPED, /* by --bad-rows */
    REMEDY_MENDED,  /* --bad-rows keep took some of its cells as missing */
} Remedy;

/* The reader and the strings outlast the batch. The Spans point into its text. */
typedef struct {
    FlawKind kind;
    Remedy remedy;
    const struct Reader *reader; /* that met the row */
    size_t file;                 /* the index of the row's file among that reader's */
    const char *file_name;
    uint64_t line; /* as the reader's `locate` takes it: under --part, it may count from the part's start */
    size_t row;    /* how many of the batch's records come before the row */
    Span text;     /* the row, without its line end */

    uint32_t cells, columns; /* for FLAW_CELL_COUNT: what the row has, and what it should have */

    const char *problem; /* for FLAW_BAD_SYNTAX */

    uint64_t last_lines; /* for FLAW_TOTAL_ROW: the --skip-last that leaves the row out */

    Span cell;            /* for a flaw in a cell: its value */
    const char *column;   /* for a flaw in a cell */
    const char *expected; /* for FLAW_BAD_CELL: what the cell should have been, such as "a number" */
} Flaw;
