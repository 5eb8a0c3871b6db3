/* plan/part.h: --part: a program that folds also computes rows of other parts. It must not write them, or fail for
 * their results. */
#pragma once

#include "engine/job.h"
#include "plan/command.h"

/* Limits the output and the checks of folded values to the rows or runs of the job's part. */
void plan_part_range(Planner *planner, Job *job);

/* False for the records that are computed, but belong to another part. */
Value plan_is_own_row(Planner *planner);
