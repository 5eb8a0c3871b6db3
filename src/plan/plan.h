/* plan/plan.h: from a request to a job. */
#pragma once

#include "engine/job.h"
#include "plan/notes/notes.h"
#include "plan/request.h"
#include "program/backend.h"

typedef struct {
    Job job;
    Notes notes;
} Plan;

/* Opens the input and reads as much of it as it takes to know the columns. Close the plan even if this fails. */
MUST_CHECK bool plan_open(Arena *arena, const Request *request, Plan *plan, Error *err);

/* The text that a device can parse and print for this plan, or NULL. */
const TextTables *plan_text_tables(Arena *arena, const Plan *plan);

/* Closes the plan's reader, if it has one. */
void plan_close(Plan *plan);
