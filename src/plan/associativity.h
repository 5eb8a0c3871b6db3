/* plan/associativity.h: refuses an operator for which (x op y) op z and x op (y op z) clearly differ.
 *
 * That cannot be proved from the expression, so it is tried: on generated values while planning, and on the first
 * records as they stream past. Both are done on the host, whatever the back end.
 */
#pragma once

#include "engine/job.h"
#include "plan/command.h"
#include "program/routine.h"

/* A user's operator as a joined fold. Its states have a member for each field, and then perhaps a *status*. */
typedef struct {
    const Fold *fold;
    size_t field_count;
    bool skips_missing;  /* a status of 0 means that no record has had a value */
    FailureCode failure; /* a status from `join_first_failure` on stands for one of these messages */
} Join;

/* The status of a record that has a value. */
static inline uint32_t join_good_status(const Join *join)
{
    return join->skips_missing;
}

static inline uint32_t join_first_failure(const Join *join)
{
    return join_good_status(join) + 1;
}

/* The values that an operator's field can have, beside 0 and 1. */
typedef struct {
    bool has_larger, has_negative, has_fraction;
} Domain;

/* Tries a join of one field on generated values. Failure is the planner's error. */
void try_on_generated_values(Planner *planner, const Join *join, Domain domain);

typedef struct RecordTrial RecordTrial;

/* Plans a trial of the join on the first records where `is_present` is true. `operands` has a value for each field. */
void try_on_first_records(Planner *planner, const Join *join, const Value *operands, Value is_present);

/* Makes the job run the planned trials on its first records. Call this before the job's passes are made. */
MUST_CHECK bool plan_record_trials(Planner *planner, Job *job);
