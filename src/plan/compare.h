/* plan/compare.h: `compare`, a field against a constant or another field. */
#pragma once

#include "plan/comparison.h"
#include "plan/planner.h"

MUST_CHECK bool plan_compare(Planner *planner, const Comparison *comparison, Error *err);
