/* plan/associativity.h: refuses an operator for which (x op y) op z and x op (y op z) clearly differ.
 *
 * That cannot be proved from the expression, so it is tried: on generated values while planning, and on the first
 * records as they stream past. Both are done on the host, whatever the back end.
 */
#pragma once

#include "engine/job.h"
#include "plan/command.h"
#include "program/routine.h"

/* A user's operator as a fold. Its states have a member for each field, and then perhaps a *status*. */
typedef struct {
    const Fold *fold;
    size_t field_count;
    bool skips_missing;  /* a status of 0 means that no record has had a value */
    FailureCode failure; /* a status from `first_failure_status` on stands for one of these messages */
} OperatorFold;

/* The status of a record that has a value. */
static inline uint32_t good_status(const OperatorFold *op_fold)
{
    return op_fold->skips_missing;
}

static inline uint32_t first_failure_status(const OperatorFold *op_fold)
{
    return good_status(op_fold) + 1;
}

/* The values that an operator's field can have, beside 0 and 1. */
typedef struct {
    bool has_larger, has_negative, has_fraction;
} Domain;

/* Tries an operator of one field on generated values. Failure is the planner's error. */
void try_on_generated_values(Planner *planner, const OperatorFold *op_fold, Domain domain);

typedef struct RecordTrial RecordTrial;

/* Plans a trial of the operator on the first records where `is_present` is true. `operands` has a value for each field.
 */
void try_on_first_records(Planner *planner, const OperatorFold *op_fold, const Value *operands, Value is_present);

/* Makes the job run the planned trials on its first records. Call this before the job's passes are made. */
MUST_CHECK bool plan_record_trials(Planner *planner, Job *job);
