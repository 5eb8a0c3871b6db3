/* engine/job.h: everything that is settled before the first batch. */
#pragma once

#include "batch/reader.h"
#include "batch/writer.h"
#include "engine/group/grouping.h"

/* A record from the command line, in the reader's shape. */
typedef struct {
    const uint8_t *record; /* NULL if there is none */
    const uint8_t *text;
    bool starts_folds; /* the folds' states after this record are the carry into the first row */
} EdgeRecord;

/* The rows that one part takes, by their numbers. All zeros for the whole input. */
typedef struct {
    bool has_earlier, has_later; /* other parts */
    uint64_t first_read;         /* up to the next, they are only neighbours */
    uint64_t first_computed;     /* up to the next, they only start a scan */
    uint64_t first_own;
    uint64_t end;            /* for runs, whose reader goes on: the first row of the next part */
    size_t neighbours_after; /* for the rest: how many of the reader's last rows are only neighbours */
} PartRange;

/* Something that looks at the input's first rows as they stream past. */
typedef struct Sampler Sampler;
struct Sampler {
    const Program *program; /* what it computes from the rows */
    uint64_t rows;          /* how many rows it wants */
    /* Gets each of those rows once, in input order and in the host's memory. One thread calls it at a time. */
    bool (*sample)(Sampler *self, const Slice *slice, Error *err);
};

enum { NO_OUTPUT = -1 };

typedef struct {
    Reader *reader;
    Program *program;
    const Grouping *grouping; /* NULL without --by */

    int keep;             /* the program's output that says which rows to write, or NO_OUTPUT for all */
    const Writer *writer; /* NULL if the rows are only counted */
    EdgeRecord before, after;
    int run_ends;     /* the output that has each run's last row, for the writer's errors; or NO_OUTPUT */
    Sampler *sampler; /* NULL if nothing wants to see the first rows */

    PartRange part_range;
    Value owns_run; /* for runs in parts: a fold that is true where the run starts in this one */
} Job;
