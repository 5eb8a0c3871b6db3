/* engine/job.h: everything that is settled before the first batch. */
#pragma once

#include "format/reader.h"
#include "format/writer.h"
#include "program/program.h"

/* What one of the program's checks means. */
typedef struct {
    const char *const *columns; /* one for each element */
    const char *problem;
} CheckMessage;

/* A record from the command line, in the reader's shape. */
typedef struct {
    const uint8_t *record; /* NULL if there is none */
    const uint8_t *text;
} GivenRecord;

enum { KEEP_ALL = -1 };

typedef struct {
    Reader *reader;
    Program *program;
    CheckMessage *messages;
    int keep;             /* the program's output that says which rows to write, or KEEP_ALL */
    const Writer *writer; /* NULL if the rows are only counted */
    GivenRecord before, after;
} Job;
