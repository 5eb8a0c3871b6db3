/* plan/binder/lets.h: the fields of -e.
 *
 * A let may use the command's results, which do not exist when lets are first bound. Such a let waits for a second
 * pass.
 */
#pragma once

#include "plan/command.h"
#include "schema/field_index.h"

typedef struct Binding Binding;

typedef struct {
    const Binding *binding; /* from the first pass; NULL if the let waits */
    const Error *error;     /* why the let waits: the error to give if something needs it before the second pass */
    /* In `runs`: the let has a whole-run form, so the second pass makes it a result. */
    bool is_result_of_runs;
    FieldList
        of_records; /* for such a let: its values for each record, which keys, conditions and aggregates may use */
} Let;

/* The first pass: defines the lets that need only the input and earlier lets. */
MUST_CHECK bool plan_lets(Planner *planner);

/* The second pass, once the results are in scope: defines the lets that waited. */
MUST_CHECK bool plan_lets_of_results(Planner *planner);
