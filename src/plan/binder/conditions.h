/* plan/binder/conditions.h: expressions that are used for their truth, as in --when and --where. */
#pragma once

#include "expression/term.h"
#include "plan/binder/parsed.h"
#include "schema/field_index.h"

/* A bool that is never missing: whether any of the fields `flags` is true. */
Term plan_any_true(Planner *planner, FieldList flags);

/* A bool that is never missing: whether the expression is true, for any element if it has arrays. */
Term plan_condition(Planner *planner, const Expression *expression);

/* Narrows `holds` to the rows where all the conditions are true. A condition can fail only on rows that are left. */
void plan_conditions(Planner *planner, Expressions conditions, Value *holds);

/* Makes the truth of an expression a result called `name`, or a result for each element if it has arrays. */
MUST_CHECK bool plan_condition_results(Planner *planner, const Expression *expression, const char *name);

/* Applies --assert to the records where `guard` is true. An expression with arrays must hold for every element. */
MUST_CHECK bool plan_assertions(Planner *planner, Value guard);
