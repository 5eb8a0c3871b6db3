/* plan/groups.h: --by: the keys that make a group, and the program that works within one. */
#pragma once

#include "engine/job.h"
#include "plan/command.h"
#include "schema/field_index.h"

typedef struct {
    FieldList fields; /* of --by */
    Program *program; /* outputs each record's key; NULL without --by */
} GroupKeys;

/* Sets the planner's group keys. */
MUST_CHECK bool plan_group_keys(Planner *planner);

/* Replaces the program of each round, which must be finished, by one that works within groups. */
MUST_CHECK bool plan_grouping(Planner *planner, Job *job);
