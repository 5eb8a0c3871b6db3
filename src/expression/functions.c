#include "expression/functions.h"

#include "base/nearest.h"
#include "expression/words.h"

/* Sorted by name, for the message that lists them. */
static const Function functions[] = {
    {"abs", 1, 1, "abs(x)", .kind = NODE_ABS},
    {"ceil", 1, 2, "ceil(x) or ceil(x, step)", .kind = NODE_CEIL},
    {"changed", 1, MAX_ARGUMENTS, "changed(a, b, ...)", .kind = NODE_CHANGED},
    {"coalesce", 1, MAX_ARGUMENTS, "coalesce(a, b, ...)", .kind = NODE_COALESCE},
    {"delta", 1, 2, "delta(x) or delta(x, n)", .kind = NODE_DELTA},
    {"floor", 1, 2, "floor(x) or floor(x, step)", .kind = NODE_FLOOR},
    {"if", 3, 3, "if(condition, then, else)", .kind = NODE_IF},
    {"isclose", 2, 4, "isclose(a, b, rtol, atol)", .build = term_is_close},
    {"isnan", 1, 1, "isnan(x)", .build = term_is_nan},
    {"isnull", 1, 1, "isnull(x)", .kind = NODE_ISNULL},
    {"max", 2, MAX_ARGUMENTS, "max(a, b, ...), or max(x) for a run", .kind = NODE_MAX},
    {"min", 2, MAX_ARGUMENTS, "min(a, b, ...), or min(x) for a run", .kind = NODE_MIN},
    {"next", 1, 2, "next(x) or next(x, n)", .kind = NODE_NEXT},
    {"number", 1, 1, "number(column)", .kind = NODE_READ_NUMBER},
    {"prev", 1, 2, "prev(x) or prev(x, n)", .kind = NODE_PREV},
    {"round", 1, 1, "round(x); for decimals, see --precision", .kind = NODE_ROUND},
    {"row", 0, 0, "row()", .kind = NODE_ROW},
    {"seconds", 1, 1, "seconds(column)", .kind = NODE_READ_SECONDS},
    {"sqrt", 1, 1, "sqrt(x)", .op = OP_SQRT},
    {"time", 1, MAX_ARGUMENTS, "time(column, ...) or time(column, ..., \"FORMAT\")", .kind = NODE_READ_TIME},
    {"ulps", 2, 2, "ulps(a, b)", .build = term_ulps},
};

/* The form of an aggregate that has this name, or NULL. Offers the other names to `nearest`, unless that is NULL. */
static const Function *find_aggregate(Arena *arena, const char *name, Nearest *nearest)
{
    for (const Aggregate *aggregate = aggregates; aggregate->name; aggregate++) {
        for (AggregateForm form = FORM_RUN; form <= FORM_ROLLING; form *= 2) {
            if (!(aggregate->forms & form) || (!nearest && !strcasestr(name, aggregate->name)))
                continue;
            Function function = aggregate_function(arena, aggregate, form);
            if (word_is(name, function.name))
                return memcpy(ARENA_NEW(arena, Function, 1), &function, sizeof function);
            if (nearest)
                nearest_offer(nearest, function.name, strlen(function.name));
        }
    }
    return NULL;
}

const Function *function_for_count(Arena *arena, const Function *function, size_t count)
{
    return count == 1 && (function->kind == NODE_MIN || function->kind == NODE_MAX)
               ? find_aggregate(arena, function->name, NULL)
               : function;
}

bool expression_covers_runs(const Expression *expression)
{
    for (size_t i = 0; i < expression->node_count; i++)
        if (node_covers_run(expression->nodes[i]))
            return true;
    return false;
}

const Function *function_find(Arena *arena, const char *text, Error *err)
{
    for (const Function *function = functions; function < functions + COUNT_OF(functions); function++)
        if (word_is(text, function->name))
            return function;
    const char *name = arena_copy(arena, text, word_length(text));
    const Function *aggregate = find_aggregate(arena, name, NULL);
    if (aggregate)
        return aggregate;
    Nearest nearest = nearest_start(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(&nearest, functions[i].name, strlen(functions[i].name));
    find_aggregate(arena, name, &nearest);
    error_set(err, ERROR_USAGE, "no function is named %s", quoted(name).text);
    if (nearest.name)
        error_append(err, " (did you mean \"%s\"?)", nearest.name);
    error_append(err, "; the functions are");
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        error_append(err, " %s", functions[i].name);
    error_append(err, "; the aggregates, most with a cum and a rolling_ form, are");
    for (const Aggregate *each = aggregates; each->name; each++)
        error_append(err, " %s", each->name);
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
