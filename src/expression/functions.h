/* expression/functions.h: the functions that an expression can call.
 *
 * A plain function takes numbers, and needs nothing but their values. It is one row of the table in functions.c. If it
 * works in f64, the row names its operation in kernels/value/operations.h; otherwise the row names a builder. Any other
 * function has a NodeKind of its own, which the binder compiles.
 */
#pragma once

#include "expression/term.h"

struct Function {
    const char *name;
    size_t least, most; /* how many arguments the function takes */
    const char *usage;
    NodeKind kind; /* NODE_CALL, which is 0, for a plain function */

    Operator op; /* of a plain function that has no builder; it is applied in f64 */

    /* Builds the result of a plain function. The context's node is the call. */
    Term (*build)(const BuildContext *context, const Term *arguments);
};

/* The function whose name `text` starts with. NULL, with an ERROR_USAGE, if there is none. */
const Function *function_find(Arena *arena, const char *text, Error *err);

/* The result of the plain function that the context's node calls. */
Term function_apply(const BuildContext *context, const Term *arguments);
