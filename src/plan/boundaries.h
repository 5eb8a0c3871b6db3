/* plan/boundaries.h: where runs begin and end. */
#pragma once

#include "expression/term.h"
#include "plan/command.h"
#include "schema/field_index.h"

/* How far the planning of the boundaries has come. */
typedef enum {
    BOUNDARIES_UNSET,
    BOUNDARIES_FROM_KEYS,       /* the keys are being loaded; nothing in them restarts */
    BOUNDARIES_FROM_CONDITIONS, /* --when and --while are being loaded; what is in them restarts at the keys */
    BOUNDARIES_SET,
} BoundaryStep;

typedef struct {
    BoundaryStep step;
    FieldList keys;       /* the fields of --by, then those of -k */
    Term when;            /* true where any condition of --when is */
    Value starts_run;     /* true where a record is not in the run of the record before it; meaningless on the first */
    bool stop_neighbours; /* `prev` and `next` that are loaded from now on see nothing beyond a boundary */
} Boundaries;

static inline bool boundaries_are_being_defined(const Boundaries *boundaries)
{
    return boundaries->step == BOUNDARIES_FROM_KEYS || boundaries->step == BOUNDARIES_FROM_CONDITIONS;
}

/* A bool that is true where any of the fields differs from the previous record's. */
Term plan_keys_differ(Planner *planner, FieldList keys);

/* Sets the planner's boundaries from -k, --when and --while. Without -k or --when, `by_record` makes every input field
 * a key. */
MUST_CHECK bool plan_boundaries(Planner *planner, bool by_record);

/* True where the record `shift` rows on is absent or in another run. */
Value plan_other_run(Planner *planner, int64_t shift);

/* True where the record `shift` rows on exists and is in the same run. */
Value plan_same_run(Planner *planner, int64_t shift);

/* True on the first row of each run. The record of --before is part of no run. */
Value plan_restart(Planner *planner);

/* True for the input's first row, even if --before gives that row a neighbour. */
Value plan_is_first_row(Planner *planner);
