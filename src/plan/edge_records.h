/* plan/edge_records.h: --before and --after: a record written out on the command line, as in a=1,tag="x,y". */
#pragma once

#include "engine/job.h"
#include "plan/command.h"

typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } EdgeSide;

/* Parses the side's option, if it was given, into the planner's `edge_values`. */
MUST_CHECK bool plan_edge_values(Planner *planner, EdgeSide side);

/* Gives the job those values as a record. The program must be finished, since each field that it reads needs one. */
MUST_CHECK bool plan_edge_record(Planner *planner, EdgeSide side, Job *job);
