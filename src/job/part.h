/* job/part.h: --part K/N, which runs a command on one share of the input. */
#pragma once

#include "job/options.h"
#include "plan/plan.h"

typedef struct {
    const char *path;
    off_t size; /* when the file was first seen */
} SplitFile;

/* The files that a part reads a share of. */
typedef struct {
    SplitFile *items;
    size_t count;
} SplitFiles;

/* As `plan_open`, for the part that the options name. Lists the input in `files`. */
MUST_CHECK bool part_open(Arena *arena, JobOptions *options, SplitFiles *files, Plan *plan, Error *err);

/* Fails if a file has shrunk. A part opens its files more than once, so its reader cannot tell. */
MUST_CHECK bool part_check_sizes(SplitFiles files, Error *err);
