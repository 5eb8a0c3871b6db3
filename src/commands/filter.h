/* commands/filter.h: --filter and --count, for the commands whose results are flags. */
#pragma once

#include "plan/planner.h"

/* Under either option, keeps only the rows where one of the results so far is true, and leaves those results out. */
void plan_filter(Planner *planner);
