#include "expression/functions.h"

#include "base/nearest.h"
#include "expression/calendar.h"
#include "expression/other_names.h"
#include "expression/words.h"

static Term search_text(const BuildContext *context, const Term *arguments)
{
    Term text = arguments[0], part = arguments[1];
    if (text.is_null || part.is_null)
        return term_from(context, VALUE_FALSE, text, part);
    if (term_type(context, text) != TYPE_STRING || term_type(context, part) != TYPE_STRING)
        return term_refuse(context, "this needs text; a constant goes in double quotes");
    return term_from(context, program_binary(context->program, context->node->function->op, text.value, part.value),
                     text, part);
}

/* Sorted by name, for the message that lists them. */
static const Function functions[] = {
    {"abs", 1, 1, "abs(x)", .kind = NODE_ABS},
    {"acos", 1, 1, "acos(x)", .op = OP_ACOS},
    {"asin", 1, 1, "asin(x)", .op = OP_ASIN},
    {"atan", 1, 1, "atan(x)", .op = OP_ATAN},
    {"atan2", 2, 2, "atan2(y, x)", .op = OP_ATAN2},
    {"bf16", 1, 1, "bf16(x)", .build = term_convert, .type = TYPE_BF16},
    {"bool", 1, 1, "bool(x)", .build = term_convert, .type = TYPE_BOOL},
    {"ceil", 1, 2, "ceil(x) or ceil(x, step)", .kind = NODE_CEIL},
    {"changed", 1, MAX_ARGUMENTS, "changed(a, b, ...)", .kind = NODE_CHANGED},
    {"coalesce", 1, MAX_ARGUMENTS, "coalesce(a, b, ...)", .kind = NODE_COALESCE},
    {"contains", 2, 2, "contains(s, \"text\")", .build = search_text, .op = OP_CONTAINS, .takes_text = true},
    {"cos", 1, 1, "cos(x)", .op = OP_COS},
    {"day", 1, 1, "day(t)", .build = term_time_part, .op = OP_DAY, .takes_time = true},
    {"delta", 1, 2, "delta(x) or delta(x, n)", .kind = NODE_DELTA},
    {"exp", 1, 1, "exp(x)", .op = OP_EXP},
    {"f16", 1, 1, "f16(x)", .build = term_convert, .type = TYPE_F16},
    {"f32", 1, 1, "f32(x)", .build = term_convert, .type = TYPE_F32},
    {"f64", 1, 1, "f64(x)", .build = term_convert, .type = TYPE_F64},
    {"floor", 1, 2, "floor(x) or floor(x, step)", .kind = NODE_FLOOR},
    {"hour", 1, 1, "hour(t)", .build = term_time_part, .op = OP_HOUR, .takes_time = true},
    {"hypot", 2, 2, "hypot(x, y)", .op = OP_HYPOT},
    {"i16", 1, 1, "i16(x)", .build = term_convert, .type = TYPE_I16},
    {"i32", 1, 1, "i32(x)", .build = term_convert, .type = TYPE_I32},
    {"i64", 1, 1, "i64(x)", .build = term_convert, .type = TYPE_I64},
    {"i8", 1, 1, "i8(x)", .build = term_convert, .type = TYPE_I8},
    {"if", 3, 3, "if(condition, then, else)", .kind = NODE_IF},
    {"isclose", 2, 4, "isclose(a, b, rtol, atol)", .build = term_is_close},
    {"isnan", 1, 1, "isnan(x)", .build = term_is_nan},
    {"isnull", 1, 1, "isnull(x)", .kind = NODE_ISNULL},
    {"log", 1, 1, "log(x), which is to base e; for base b, write log(x) / log(b)", .op = OP_LOG},
    {"log10", 1, 1, "log10(x)", .op = OP_LOG10},
    {"log2", 1, 1, "log2(x)", .op = OP_LOG2},
    {"max", 2, MAX_ARGUMENTS, "max(a, b, ...), or max(x) for a run", .kind = NODE_MAX},
    {"min", 2, MAX_ARGUMENTS, "min(a, b, ...), or min(x) for a run", .kind = NODE_MIN},
    {"minute", 1, 1, "minute(t)", .build = term_time_part, .op = OP_MINUTE, .takes_time = true},
    {"month", 1, 1, "month(t)", .build = term_time_part, .op = OP_MONTH, .takes_time = true},
    {"next", 1, 2, "next(x) or next(x, n)", .kind = NODE_NEXT},
    {"number", 1, 1, "number(column)", .kind = NODE_READ_NUMBER},
    {"prev", 1, 2, "prev(x) or prev(x, n)", .kind = NODE_PREV},
    {"round", 1, 2, "round(x) or round(x, digits)", .build = term_round},
    {"row", 0, 0, "row()", .kind = NODE_ROW},
    {"seconds", 1, 1, "seconds(column)", .kind = NODE_READ_SECONDS},
    {"sin", 1, 1, "sin(x)", .op = OP_SIN},
    {"sqrt", 1, 1, "sqrt(x)", .op = OP_SQRT},
    {"startswith", 2, 2, "startswith(s, \"text\")", .build = search_text, .op = OP_STARTS_WITH, .takes_text = true},
    {"tan", 1, 1, "tan(x)", .op = OP_TAN},
    {"time", 1, MAX_ARGUMENTS, "time(column, ...) or time(column, ..., \"FORMAT\")", .kind = NODE_READ_TIME},
    {"u16", 1, 1, "u16(x)", .build = term_convert, .type = TYPE_U16},
    {"u32", 1, 1, "u32(x)", .build = term_convert, .type = TYPE_U32},
    {"u64", 1, 1, "u64(x)", .build = term_convert, .type = TYPE_U64},
    {"u8", 1, 1, "u8(x)", .build = term_convert, .type = TYPE_U8},
    {"ulps", 2, 2, "ulps(a, b)", .build = term_ulps},
    {"weekday", 1, 1, "weekday(t)", .build = term_time_part, .op = OP_WEEKDAY, .takes_time = true},
    {"year", 1, 1, "year(t)", .build = term_time_part, .op = OP_YEAR, .takes_time = true},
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

static const Function *function_named(Arena *arena, const char *text)
{
    for (const Function *function = functions; function < functions + COUNT_OF(functions); function++)
        if (word_is(text, function->name))
            return function;
    return find_aggregate(arena, arena_copy(arena, text, word_length(text)), NULL);
}

/* What a user who calls `name` probably means; NULL if nothing is near. */
static const char *suggestion_for(Arena *arena, const char *name)
{
    const Function *synonym = function_named(arena, function_name_in_seam(arena, name));
    if (synonym)
        return synonym->name;
    if (function_as_operator(name))
        return function_as_operator(name);
    Nearest nearest = nearest_start(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        nearest_offer(&nearest, functions[i].name, strlen(functions[i].name));
    find_aggregate(arena, name, &nearest);
    return nearest.name;
}

/* The aggregate that `name` would be a form of, as median for cummedian; NULL if there is none. */
static const Aggregate *aggregate_lacking_form(Arena *arena, const char *name)
{
    const char *ours = function_name_in_seam(arena, name);
    if (function_named(arena, ours))
        return NULL;
    if (strncmp(ours, "cum", strlen("cum")) == 0)
        return aggregate_find(ours + strlen("cum"));
    return strncmp(ours, "rolling_", strlen("rolling_")) == 0 ? aggregate_find(ours + strlen("rolling_")) : NULL;
}

const Function *function_find(Arena *arena, const char *text, Error *err)
{
    const Function *function = function_named(arena, text);
    if (function)
        return function;
    const char *name = arena_copy(arena, text, word_length(text)), *suggestion = suggestion_for(arena, name);
    error_set(err, ERROR_USAGE, "no function is named %s", quoted(name).text);
    const Aggregate *aggregate = aggregate_lacking_form(arena, name);
    if (aggregate)
        error_append(err, ": %s has no such form", aggregate->name);
    else if (suggestion)
        error_append(err, " (did you mean \"%s\"?)", suggestion);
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
