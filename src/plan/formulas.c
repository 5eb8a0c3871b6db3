#include "plan/formulas.h"

#include "base/choice.h"

#include <strings.h>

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
    for (size_t i = 0; i < formulas->let_names.count; i++)
        if (strcmp(formulas->let_names.names[i], name) == 0)
            return fail(err, ERROR_USAGE, "--let: %s is defined twice", quoted(name).text);
    *ARENA_PUSH(arena, formulas->let_names.names, formulas->let_names.count) = name;
    return expression_parse(arena, "--let", text, (size_t)(cursor + 1 - text),
                            ARENA_PUSH(arena, formulas->lets.items, formulas->lets.count), err);
}

static bool parse_aggregates(Arena *arena, const char *cursor, Formulas *formulas, Error *err)
{
    do {
        const char *function, *field;
        if (!name_read(arena, &cursor, ":,", &function, err))
            return false;
        int place = choice_find(AGGREGATES, function);
        if (place < 0)
            return fail(err, ERROR_USAGE, "%s is not one of " AGGREGATES "; write FN:FIELD for each",
                        quoted(function).text);
        if (*cursor++ != ':')
            return fail(err, ERROR_USAGE, "%s needs a field: write %s:FIELD", function, function);
        if (!name_read(arena, &cursor, ",", &field, err))
            return false;
        size_t count = formulas->aggregated.count;
        *ARENA_PUSH(arena, formulas->aggregates, count) = place;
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
    const char *ops = request->primitive == PRIMITIVE_SCAN ? SCAN_OPS : DIFF_OPS;
    if (request->op && (formulas->op = choice_find(ops, request->op)) < 0)
        return fail(err, ERROR_USAGE, "--op: %s is not one of %s", quoted(request->op).text, ops);
    if (request->primitive == PRIMITIVE_EVAL && !request->lets.count)
        return fail(err, ERROR_USAGE, "eval needs something to compute, such as -e 'step=x - prev(x)'");
    for (size_t i = 0; i < request->lets.count; i++)
        if (!parse_let(arena, request->lets.names[i], formulas, err))
            return false;
    if (request->aggregates && !parse_aggregates(arena, request->aggregates, formulas, err)) {
        error_prepend(err, "--agg: ");
        return false;
    }
    return (request->primitive != PRIMITIVE_COMPARE || parse_comparison(arena, request->expression, formulas, err)) &&
           parse_each(arena, "--when", request->when, &formulas->when, err) &&
           parse_each(arena, "--while", request->whiles, &formulas->whiles, err) &&
           parse_each(arena, "--where", request->where, &formulas->where, err);
}

typedef struct {
    Arena *arena;
    const Request *request;
    const Formulas *formulas;
    NameList found;
} Search;

static bool is_among(const char *name, NameList names)
{
    for (size_t i = 0; i < names.count; i++)
        if (strncasecmp(name, names.names[i], strlen(names.names[i])) == 0 && strchr("[", name[strlen(names.names[i])]))
            return true;
    return false;
}

/* Leaving out a column by mistake only makes the header less sure to be found. */
static bool may_be_result(const Search *search, const char *name)
{
    const char *stem = arena_copy(search->arena, name, strcspn(name, "[")), *suffix = strrchr(stem, '_');
    return is_among(name, search->request->as) || choice_find("head|tail|run|match|row|length", stem) >= 0 ||
           (suffix && choice_find("diff|scan|" AGGREGATES, suffix + 1) >= 0);
}

static void want_names(Search *search, NameList names)
{
    for (size_t i = 0; i < names.count; i++)
        if (!is_among(names.names[i], search->formulas->let_names))
            *ARENA_PUSH(search->arena, search->found.names, search->found.count) = names.names[i];
}

static void want_fields(Search *search, Expressions expressions, bool sees_results)
{
    for (const Expression **each = expressions.items; expressions.count--; each++) {
        for (size_t i = 0; i < (*each)->node_count; i++) {
            const Node *node = (*each)->nodes[i];
            const char *name = node->kind == NODE_FIELD ? node_field_name(search->arena, node, NULL) : NULL;
            if (name && !node_may_be_null(node) && !(sees_results && may_be_result(search, name)))
                want_names(search, (NameList){&name, 1});
        }
    }
}

NameList formulas_input_names(Arena *arena, const Request *request, const Formulas *formulas)
{
    Search search = {arena, request, formulas, {0}};
    const Expression *comparison = formulas->comparison;
    want_names(&search, request->keys);
    want_names(&search, request->fields);
    want_names(&search, formulas->aggregated);
    for (size_t i = 0; request->primitive == PRIMITIVE_NONE && i < request->select.count; i++)
        if (!request->row_number || strcmp(request->select.names[i], "row") != 0)
            want_names(&search, (NameList){&request->select.names[i], 1});
    want_fields(&search, (Expressions){&comparison, comparison != NULL}, false);
    want_fields(&search, formulas->when, false);
    want_fields(&search, formulas->whiles, false);
    want_fields(&search, formulas->lets, true);
    want_fields(&search, formulas->where, true);
    return search.found;
}
