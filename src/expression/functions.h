/* expression/functions.h: the functions that an expression can call.
 *
 * A plain function takes numbers or text, and needs nothing but their values. It is one row of the table in
 * functions.c. If it works in f64, the row names its operation in kernels/value/operations.h; otherwise the row names a
 * builder. Any other function has a NodeKind of its own, which the binder compiles.
 */
#pragma once

#include "expression/term.h"

struct Function {
    const char *name;
    size_t least, most; /* how many arguments the function takes */
    const char *usage;
    NodeKind kind; /* NODE_CALL, which is 0, for a plain function */

    /* For a plain function: builds the result. The context's node is the call. NULL applies `op` in f64. */
    Term (*build)(const BuildContext *context, const Term *arguments);
    Operator op;
    ScalarType type; /* that a cast gives */
    bool takes_text; /* untyped cells are read as text, not as numbers */
};

/* The function whose name `text` starts with. NULL, with an ERROR_USAGE, if there is none. */
const Function *function_find(Arena *arena, const char *text, Error *err);

/* The result of the plain function that the context's node calls. */
Term function_apply(const BuildContext *context, const Term *arguments);
