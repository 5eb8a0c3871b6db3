/* plan/output.h: which columns are written, and how. */
#pragma once

#include "plan/planner.h"

typedef struct {
    const char *name;
    const Result *result; /* NULL if input field `field` passes through */
    size_t field;
} Choice;

typedef struct {
    Choice *items;
    size_t count;
} Choices;

/* columns.c: applies --as, --replace, --only, --select and --row-number. */
MUST_CHECK bool plan_columns(Planner *planner, Choices *choices, Error *err);

/* output.c: sets the job's writer and the plan's output layout. */
MUST_CHECK bool plan_writer(Planner *planner, Choices choices, Plan *plan, Error *err);
