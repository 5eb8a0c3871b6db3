/* plan/boundaries.h: where runs begin and end. */
#pragma once

#include "expression/term.h"
#include "plan/command.h"
#include "schema/field_index.h"

typedef struct {
    FieldList keys;       /* the fields of --by, then those of -k */
    Term when;            /* true where any condition of --when is */
    Value starts_run;     /* true where a record is not in the run of the record before it; meaningless on the first */
    bool stop_neighbours; /* `prev` and `next` that are loaded from now on see nothing beyond a boundary */
} Boundaries;

/* Sets the planner's boundaries from -k and --when. Without either, `by_record` makes every input field a key. */
MUST_CHECK bool plan_boundaries(Planner *planner, bool by_record);

/* True where the record `shift` rows on is absent or in another run. */
Value plan_other_run(Planner *planner, int64_t shift);

/* True where the record `shift` rows on exists and is in the same run. */
Value plan_same_run(Planner *planner, int64_t shift);

/* True for the input's first row, even if --before gives that row a neighbour. */
Value plan_is_first_row(Planner *planner);
