/* engine/job.h: everything that is settled before the first batch. */
#pragma once

#include "format/reader.h"
#include "format/writer.h"
#include "program/program.h"

/* A record from the command line, in the reader's shape. */
typedef struct {
    const uint8_t *record; /* NULL if there is none */
    const uint8_t *text;
} GivenRecord;

enum { KEEP_ALL = -1, NO_OUTPUT = -1 };

typedef struct {
    Reader *reader;
    Program *program;

    int keep;             /* the program's output that says which rows to write, or KEEP_ALL */
    const Writer *writer; /* NULL if the rows are only counted */
    GivenRecord before, after;
    bool folds_before; /* `before` is computed like the other rows, to start the folds, but not written */
    int run_ends;      /* the output that has each run's last row, for the writer's errors; or NO_OUTPUT */
} Job;
