/* plan/plan.h: from a request to a job. */
#pragma once

#include "engine/job.h"
#include "plan/request.h"

typedef struct {
    Job job;
    Layout output; /* of binary output, or of any under --schema-out; no leaves if no column is known */
} Plan;

/* Opens the input and reads as much of it as it takes to know the columns. Close the plan even if this fails. */
MUST_CHECK bool plan_open(Arena *arena, const Request *request, Plan *plan, Error *err);

void plan_close(Plan *plan);
