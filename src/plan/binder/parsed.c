#include "plan/binder/parsed.h"

#include "schema/field_index.h"

enum { MAX_LETS = 10000 };

static bool parse_each(Arena *arena, const char *option, NameList texts, Expressions *parsed, Error *err)
{
    for (size_t i = 0; i < texts.count; i++)
        if (!expression_parse(arena, option, texts.names[i], 0, ARENA_PUSH(arena, parsed->items, parsed->count), err))
            return false;
    return true;
}

static bool parse_let(Arena *arena, const char *text, ParsedExpressions *parsed, Error *err)
{
    const char *cursor = text, *name;
    bool is_bare = text[strspn(text, " \t")] != '`';
    if (!name_read(arena, &cursor, "=", &name, err) || *cursor != '=' || cursor[1] == '=' ||
        (is_bare && strchr("<>!", cursor[-1])))
        return fail(err, ERROR_USAGE, "--let: %s is not NAME=EXPR", quoted(text).text);
    *ARENA_PUSH(arena, parsed->let_names.names, parsed->let_names.count) = name;
    return expression_parse(arena, "--let", text, (size_t)(cursor + 1 - text),
                            ARENA_PUSH(arena, parsed->lets.items, parsed->lets.count), err);
}

static bool parse_lets(Arena *arena, NameList texts, ParsedExpressions *parsed, Error *err)
{
    if (texts.count > MAX_LETS)
        return fail(err, ERROR_USAGE, "--let: a command takes at most %d; one let can compute a whole array", MAX_LETS);
    Leaf *leaves = ARENA_NEW(arena, Leaf, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        if (!parse_let(arena, texts.names[i], parsed, err))
            return false;
        leaves[i].name = parsed->let_names.names[i];
    }
    FieldIndex index = field_index_make(arena, leaves, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        if (field_find_matching(arena, &index, leaves[i].name, false, &(FieldList){0}) == FIELD_AMBIGUOUS)
            return fail(err, ERROR_USAGE, "--let: %s is defined twice", quoted(leaves[i].name).text);
    return true;
}

static bool parse_op(Arena *arena, const Keyword *ops, const char *name, ParsedExpressions *parsed, Error *err)
{
    const Keyword *op = name ? keyword_find(ops, name) : ops;
    if (!op)
        return fail(err, ERROR_USAGE, "--op: %s is not one of %s", quoted(name).text, keywords_text(arena, ops));
    parsed->op = op->meaning;
    return true;
}

static bool parse_aggregates(Arena *arena, const Keyword *aggregates, const char *cursor, ParsedExpressions *parsed,
                             Error *err)
{
    do {
        const char *function, *field;
        if (!name_read(arena, &cursor, ":,", &function, err))
            return false;
        const Keyword *aggregate = keyword_find(aggregates, function);
        if (!aggregate)
            return fail(err, ERROR_USAGE, "%s is not one of %s; write FN:FIELD for each", quoted(function).text,
                        keywords_text(arena, aggregates));
        if (*cursor++ != ':')
            return fail(err, ERROR_USAGE, "%s needs a field: write %s:FIELD", function, function);
        if (!name_read(arena, &cursor, ",", &field, err))
            return false;
        size_t count = parsed->aggregated.count;
        *ARENA_PUSH(arena, parsed->aggregates, count) = aggregate->meaning;
        *ARENA_PUSH(arena, parsed->aggregated.names, parsed->aggregated.count) = field;
    } while (*cursor++ == ',');
    return true;
}

static bool parse_comparison(Arena *arena, const char *text, ParsedExpressions *parsed, Error *err)
{
    if (!expression_parse(arena, NULL, text, 0, &parsed->comparison, err))
        return false;
    for (size_t i = 0; i < parsed->comparison->node_count; i++)
        if (parsed->comparison->nodes[i]->kind == NODE_FIELD || parsed->comparison->nodes[i]->kind == NODE_ROW)
            return true;
    return fail(err, ERROR_USAGE, "in %s: no field is used; names go bare or in backticks", quoted(text).text);
}

bool parse_expressions(Arena *arena, const Request *request, ParsedExpressions *parsed, Error *err)
{
    *parsed = (ParsedExpressions){0};
    const Command *command = request->command.kind;
    if (command->usage.ops && !parse_op(arena, command->usage.ops, request->command.op, parsed, err))
        return false;
    if (command->lets_are_results && !request->command.lets.count)
        return fail(err, ERROR_USAGE, "%s needs something to compute, such as -e 'step=x - prev(x)'",
                    command->usage.name);
    if (!parse_lets(arena, request->command.lets, parsed, err))
        return false;
    if (request->command.aggregates &&
        !parse_aggregates(arena, command->usage.aggregates, request->command.aggregates, parsed, err)) {
        error_prepend(err, "--agg: ");
        return false;
    }
    return (!command->takes_comparison || parse_comparison(arena, request->command.expression, parsed, err)) &&
           parse_each(arena, "--when", request->command.when, &parsed->when, err) &&
           parse_each(arena, "--while", request->command.whiles, &parsed->whiles, err) &&
           parse_each(arena, "--assert", request->command.asserts, &parsed->asserts, err) &&
           parse_each(arena, "--where", request->output.where, &parsed->where, err);
}
