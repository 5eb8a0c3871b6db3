/* commands/operator/operator.h: an --op that is an expression of `a` and `b`, in `diff`, `scan` and `runs`. */
#pragma once

#include "plan/associativity.h"
#include "plan/binder/binding.h"

enum { MAX_STATE_FIELDS = MAX_MEMBERS - 1 }; /* one member is kept for a status */

/* The expressions of --op, and the fields that they work on. */
typedef struct {
    size_t count; /* of the expressions; each gives one field of the state */
    const Binding *bindings[MAX_STATE_FIELDS];
    /* First, for each expression, the fields that it works on; the lists are of one length, and go side by side. Then
     * any more lists whose kinds must match for fields to be computed as one array. */
    FieldList lists[2 * MAX_STATE_FIELDS];
    size_t list_count;
    FieldList families; /* of the fields of -f, if the operator has no names */
} UserOperator;

/* operator.c */

static inline bool has_user_operator(const Planner *planner)
{
    return planner->parsed->operators.count;
}

/* Finds the operator's fields, and binds its expressions. */
MUST_CHECK bool operator_open(Planner *planner, UserOperator *op);

/* Expression `index` of the operator. `arguments` has the fields of `a`, and then those of `b`. */
Term operator_apply(Planner *planner, const UserOperator *op, size_t index, const Term *arguments);

/* A result for `fields` as it is written. If the request wraps, it is in their type. */
Term operator_result(Planner *planner, FieldList fields, Term result);

/* Defines the results. The definition's `variant` becomes the index of each one's expression. */
void operator_add_results(Planner *planner, const UserOperator *op, Definition definition, const char *suffix);

/* folds.c: adds the results of `scan` or `runs`. The program must have its `restart` and `folding`. */
MUST_CHECK bool plan_operator_folds(Planner *planner, const char *suffix);
