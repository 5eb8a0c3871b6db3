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

/* If `text` is NAME=EXPR, sets `name` and returns where EXPR starts. Else returns 0. */
static size_t read_name(Arena *arena, const char *text, const char **name)
{
    const char *cursor = text;
    bool is_bare = text[strspn(text, " \t")] != '`';
    if (!name_read(arena, &cursor, "=", name, &(Error){0}) || *cursor != '=' || cursor[1] == '=' ||
        (is_bare && strchr("<>!", cursor[-1])))
        return 0;
    return (size_t)(cursor + 1 - text);
}

static bool parse_let(Arena *arena, const char *text, ParsedExpressions *parsed, Error *err)
{
    size_t start = read_name(arena, text, ARENA_PUSH(arena, parsed->let_names.names, parsed->let_names.count));
    if (!start)
        return fail(err, ERROR_USAGE, "--let: %s is not NAME=EXPR", quoted(text).text);
    return expression_parse(arena, "--let", text, start, ARENA_PUSH(arena, parsed->lets.items, parsed->lets.count),
                            err);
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

static bool uses_operands(const Expression *expression)
{
    for (size_t i = 0; i < expression->node_count; i++)
        if (node_names_operand(expression->nodes[i]))
            return true;
    return false;
}

/* Parses an --op that is none of the `keywords`, which may be NULL. */
static bool parse_operator(Arena *arena, const Keyword *keywords, const char *text, ParsedExpressions *parsed,
                           Error *err)
{
    const char *name;
    size_t start = read_name(arena, text, &name);
    const Expression **expression = ARENA_PUSH(arena, parsed->operators.items, parsed->operators.count);
    if (*text && !expression_parse(arena, "--op", text, start, expression, err))
        return false;
    if (start)
        *ARENA_PUSH(arena, parsed->operator_names.names, parsed->operator_names.count) = name;
    if (start || (*text && uses_operands(*expression)))
        return true;
    return keywords
               ? fail(err, ERROR_USAGE, "--op: %s is not one of %s, nor an expression of a and b", quoted(text).text,
                      keywords_text(arena, keywords))
               : fail(err, ERROR_USAGE, "--op: %s is not an expression of a and b; see also --agg", quoted(text).text);
}

/* Of several keywords, the last counts. */
static bool parse_ops(Arena *arena, const Keyword *keywords, NameList texts, ParsedExpressions *parsed, Error *err)
{
    parsed->op = keywords ? keywords->meaning : 0;
    for (size_t i = 0; i < texts.count; i++) {
        const Keyword *keyword = keywords ? keyword_find(keywords, texts.names[i]) : NULL;
        if (keyword)
            parsed->op = keyword->meaning;
        else if (!parse_operator(arena, keywords, texts.names[i], parsed, err))
            return false;
    }
    return !parsed->operators.count || texts.count == 1 || parsed->operator_names.count == texts.count ||
           fail(err, ERROR_USAGE, "--op: to give several, write each as NAME=EXPR, with a.NAME and b.NAME");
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
    if (!parse_ops(arena, usage_ops(arena, &command->usage), request->command.ops, parsed, err))
        return false;
    if (command->lets_are_results && !request->command.lets.count)
        return fail(err, ERROR_USAGE, "%s needs something to compute, such as -e 'step=x - prev(x)'",
                    command->usage.name);
    if (!parse_lets(arena, request->command.lets, parsed, err))
        return false;
    if (request->command.aggregates &&
        !parse_aggregates(arena, aggregate_keywords(arena), request->command.aggregates, parsed, err)) {
        error_prepend(err, "--agg: ");
        return false;
    }
    return (!command->takes_comparison || parse_comparison(arena, request->command.expression, parsed, err)) &&
           parse_each(arena, "--when", request->command.when, &parsed->when, err) &&
           parse_each(arena, "--while", request->command.whiles, &parsed->whiles, err) &&
           parse_each(arena, "--assert", request->command.asserts, &parsed->asserts, err) &&
           parse_each(arena, "--where", request->output.where, &parsed->where, err);
}
