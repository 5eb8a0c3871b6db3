/* expression/functions.h: the functions that an expression can call.
 *
 * A plain function takes numbers or text, and needs nothing but their values. It is one row of the table in
 * functions.c. If it works in f64, the row names its operation in kernels/value/operations.h; otherwise the row names a
 * builder. Any other function has a NodeKind of its own, which the binder compiles.
 */
#pragma once

#include "expression/aggregate_table.h"

struct Function {
    const char *name;
    size_t least, most; /* how many arguments the function takes */
    const char *usage;
    NodeKind kind; /* NODE_CALL, which is 0, for a plain function */

    Operator op; /* of a plain function that has no builder; it is applied in f64 */

    /* Builds the result of a plain function. The context's node is the call. */
    Term (*build)(const BuildContext *context, const Term *arguments);

    const Aggregate *aggregate; /* for NODE_AGGREGATE */
    AggregateForm form;

    ScalarType type; /* for a cast: the type of its result */
    bool takes_text; /* untyped cells are read as text, not as numbers */
    bool takes_time; /* untyped cells are read as times */
};

/* The function whose name `text` starts with. NULL, with an ERROR_USAGE, if there is none. */
const Function *function_find(Arena *arena, const char *text, Error *err);

/* The function that a call with `count` arguments means: `min` and `max` of one are aggregates. */
const Function *function_for_count(Arena *arena, const Function *function, size_t count);

/* Whether the node is the whole-run form of an aggregate. */
static inline bool node_covers_run(const Node *node)
{
    return node->kind == NODE_AGGREGATE && node->function->form == FORM_RUN;
}

/* Whether the expression has the whole-run form of an aggregate. */
bool expression_covers_runs(const Expression *expression);

/* The result of the plain function that the context's node calls. */
Term function_apply(const BuildContext *context, const Term *arguments);
