#include "plan/formulas.h"

#include "schema/field_index.h"

enum { MAX_LETS = 10000 };

static bool parse_each(Arena *arena, const char *option, NameList texts, Expressions *parsed, Error *err)
{
    for (size_t i = 0; i < texts.count; i++)
        if (!expression_parse(arena, option, texts.names[i], 0, ARENA_PUSH(arena, parsed->items, parsed->count), err))
            return false;
    return true;
}

static bool parse_let(Arena *arena, const char *text, Formulas *formulas, Error *err)
{
    const char *cursor = text, *name;
    bool is_bare = text[strspn(text, " \t")] != '`';
    if (!name_read(arena, &cursor, "=", &name, err) || *cursor != '=' || cursor[1] == '=' ||
        (is_bare && strchr("<>!", cursor[-1])))
        return fail(err, ERROR_USAGE, "--let: %s is not NAME=EXPR", quoted(text).text);
    *ARENA_PUSH(arena, formulas->let_names.names, formulas->let_names.count) = name;
    return expression_parse(arena, "--let", text, (size_t)(cursor + 1 - text),
                            ARENA_PUSH(arena, formulas->lets.items, formulas->lets.count), err);
}

static bool parse_lets(Arena *arena, NameList texts, Formulas *formulas, Error *err)
{
    if (texts.count > MAX_LETS)
        return fail(err, ERROR_USAGE, "--let: a command takes at most %d; one let can compute a whole array", MAX_LETS);
    Leaf *leaves = ARENA_NEW(arena, Leaf, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        if (!parse_let(arena, texts.names[i], formulas, err))
            return false;
        leaves[i].name = formulas->let_names.names[i];
    }
    FieldIndex index = field_index_make(arena, leaves, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        if (field_find_matching(arena, &index, leaves[i].name, false, &(FieldList){0}) == FIELD_AMBIGUOUS)
            return fail(err, ERROR_USAGE, "--let: %s is defined twice", quoted(leaves[i].name).text);
    return true;
}

static bool parse_op(Arena *arena, const Keyword *ops, const char *name, Formulas *formulas, Error *err)
{
    const Keyword *op = name ? keyword_find(ops, name) : ops;
    if (!op)
        return fail(err, ERROR_USAGE, "--op: %s is not one of %s", quoted(name).text, keywords_text(arena, ops));
    formulas->op = op->meaning;
    return true;
}

static bool parse_aggregates(Arena *arena, const Keyword *aggregates, const char *cursor, Formulas *formulas,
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
        size_t count = formulas->aggregated.count;
        *ARENA_PUSH(arena, formulas->aggregates, count) = aggregate->meaning;
        *ARENA_PUSH(arena, formulas->aggregated.names, formulas->aggregated.count) = field;
    } while (*cursor++ == ',');
    return true;
}

static bool parse_comparison(Arena *arena, const char *text, Formulas *formulas, Error *err)
{
    if (!expression_parse(arena, NULL, text, 0, &formulas->comparison, err))
        return false;
    for (size_t i = 0; i < formulas->comparison->node_count; i++)
        if (formulas->comparison->nodes[i]->kind == NODE_FIELD || formulas->comparison->nodes[i]->kind == NODE_ROW)
            return true;
    return fail(err, ERROR_USAGE, "in %s: no field is used; names go bare or in backticks", quoted(text).text);
}

bool formulas_parse(Arena *arena, const Request *request, Formulas *formulas, Error *err)
{
    *formulas = (Formulas){0};
    const Command *command = request->command.kind;
    if (command->usage.ops && !parse_op(arena, command->usage.ops, request->command.op, formulas, err))
        return false;
    if (command->lets_are_results && !request->command.lets.count)
        return fail(err, ERROR_USAGE, "%s needs something to compute, such as -e 'step=x - prev(x)'",
                    command->usage.name);
    if (!parse_lets(arena, request->command.lets, formulas, err))
        return false;
    if (request->command.aggregates &&
        !parse_aggregates(arena, command->usage.aggregates, request->command.aggregates, formulas, err)) {
        error_prepend(err, "--agg: ");
        return false;
    }
    return (!command->takes_comparison || parse_comparison(arena, request->command.expression, formulas, err)) &&
           parse_each(arena, "--when", request->command.when, &formulas->when, err) &&
           parse_each(arena, "--while", request->command.whiles, &formulas->whiles, err) &&
           parse_each(arena, "--where", request->output.where, &formulas->where, err);
}
