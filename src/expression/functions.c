#include "expression/functions.h"

#include "base/nearest.h"
#include "expression/words.h"

/* Sorted by name, for the message that lists them. */
static const Function functions[] = {
    {"abs", 1, 1, "abs(x)", .kind = NODE_ABS},
    {"acos", 1, 1, "acos(x)", .op = OP_ACOS},
    {"asin", 1, 1, "asin(x)", .op = OP_ASIN},
    {"atan", 1, 1, "atan(x)", .op = OP_ATAN},
    {"atan2", 2, 2, "atan2(y, x)", .op = OP_ATAN2},
    {"ceil", 1, 2, "ceil(x) or ceil(x, step)", .kind = NODE_CEIL},
    {"coalesce", 1, MAX_ARGUMENTS, "coalesce(a, b, ...)", .kind = NODE_COALESCE},
    {"cos", 1, 1, "cos(x)", .op = OP_COS},
    {"exp", 1, 1, "exp(x)", .op = OP_EXP},
    {"floor", 1, 2, "floor(x) or floor(x, step)", .kind = NODE_FLOOR},
    {"hypot", 2, 2, "hypot(x, y)", .op = OP_HYPOT},
    {"if", 3, 3, "if(condition, then, else)", .kind = NODE_IF},
    {"isclose", 2, 4, "isclose(a, b, rtol, atol)", .build = term_is_close},
    {"isnan", 1, 1, "isnan(x)", .build = term_is_nan},
    {"isnull", 1, 1, "isnull(x)", .kind = NODE_ISNULL},
    {"log", 1, 1, "log(x), which is to base e; for base b, write log(x) / log(b)", .op = OP_LOG},
    {"log10", 1, 1, "log10(x)", .op = OP_LOG10},
    {"log2", 1, 1, "log2(x)", .op = OP_LOG2},
    {"max", 2, MAX_ARGUMENTS, "max(a, b, ...); for the greatest in a run, see runs --agg", .kind = NODE_MAX},
    {"min", 2, MAX_ARGUMENTS, "min(a, b, ...); for the least in a run, see runs --agg", .kind = NODE_MIN},
    {"next", 1, 2, "next(x) or next(x, n)", .kind = NODE_NEXT},
    {"number", 1, 1, "number(column)", .kind = NODE_READ_NUMBER},
    {"prev", 1, 2, "prev(x) or prev(x, n)", .kind = NODE_PREV},
    {"round", 1, 1, "round(x); for decimals, see --precision", .kind = NODE_ROUND},
    {"row", 0, 0, "row()", .kind = NODE_ROW},
    {"seconds", 1, 1, "seconds(column)", .kind = NODE_READ_SECONDS},
    {"sin", 1, 1, "sin(x)", .op = OP_SIN},
    {"sqrt", 1, 1, "sqrt(x)", .op = OP_SQRT},
    {"tan", 1, 1, "tan(x)", .op = OP_TAN},
    {"time", 1, MAX_ARGUMENTS, "time(column, ...) or time(column, ..., \"FORMAT\")", .kind = NODE_READ_TIME},
    {"ulps", 2, 2, "ulps(a, b)", .build = term_ulps},
};

const Function *function_find(Arena *arena, const char *text, Error *err)
{
    for (const Function *function = functions; function < functions + COUNT_OF(functions); function++)
        if (word_is(text, function->name))
            return function;
    const char *name = arena_copy(arena, text, word_length(text));
    Nearest nearest = nearest_start(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(&nearest, functions[i].name, strlen(functions[i].name));
    error_set(err, ERROR_USAGE, "no function is named %s", quoted(name).text);
    if (nearest.name)
        error_append(err, " (did you mean \"%s\"?)", nearest.name);
    error_append(err, "; the functions are");
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        error_append(err, " %s", functions[i].name);
    return NULL;
}

Term function_apply(const BuildContext *context, const Term *arguments)
{
    const Function *function = context->node->function;
    if (function->build)
        return function->build(context, arguments);
    bool is_binary = context->node->arg_count == 2;
    Term a = term_as_f64(context, arguments[0]), b = is_binary ? term_as_f64(context, arguments[1]) : a;
    if (a.is_null || b.is_null)
        return term_null(context);
    return term_from(context,
                     is_binary ? program_binary(context->program, function->op, a.value, b.value)
                               : program_unary(context->program, function->op, a.value),
                     a, b);
}
