/* Which names in a command must be columns of its input. */
#include "plan/binder/parsed.h"

#include "base/name_set.h"
#include "schema/field_index.h"

#include <strings.h>

typedef struct {
    Arena *arena;
    const Request *request;
    NameSet lets, renamed; /* the names of the lets seen so far, and the names of --as */
    NameList found;
    const char *doubtful; /* `pi`, or a let's own name in its `prev`: a column only if there is one of that name */
    const char *let;      /* the name of the let that is being searched; or NULL */
} NameSearch;

static int name_order(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

/* Whether `name` is one of `names`, or an element of one. */
static bool is_among(const NameSearch *search, const char *name, const NameSet *names)
{
    const char *array = arena_copy(search->arena, name, (size_t)(field_subscript(name) - name));
    return name_set_has(names, name) || name_set_has(names, array);
}

/* Whether a result could have this name. A wrong yes does little harm: the header is just less sure to be found. */
static bool may_be_result(const NameSearch *search, const char *name)
{
    const Request *request = search->request;
    const char *stem = arena_copy(search->arena, name, (size_t)(field_subscript(name) - name));
    return is_among(search, name, &search->renamed) || (request->output.row_number && strcmp(name, "row") == 0) ||
           command_may_name_result(request->command.kind, stem);
}

static void want_names(NameSearch *search, NameList names, bool sees_results)
{
    for (size_t i = 0; i < names.count; i++)
        if (!is_among(search, names.names[i], &search->lets) &&
            !(sees_results && may_be_result(search, names.names[i])))
            *ARENA_PUSH(search->arena, search->found.names, search->found.count) = names.names[i];
}

static void want_fields(NameSearch *search, Expressions expressions, bool sees_results)
{
    for (const Expression **each = expressions.items; expressions.count--; each++) {
        for (size_t i = 0; i < (*each)->node_count; i++) {
            const Node *node = (*each)->nodes[i];
            const char *name = node->kind == NODE_FIELD ? node_field_name(search->arena, node, NULL) : NULL;
            bool is_own = name && search->let && strcmp(name, search->let) == 0 && i + 1 < (*each)->node_count &&
                          (*each)->nodes[i + 1]->kind == NODE_PREV;
            if (name && (is_own || node_is_word(node, "pi"))) {
                search->doubtful = name;
                continue;
            }
            /* A bare `null` is the constant, except as one side of the whole comparison: that would match nothing, so
             * it must be a column. */
            if (name && (!node_is_word(node, "null") ||
                         ((*each)->node_count == 3 && !(*each)->option && node_is_comparison((*each)->root->kind))))
                want_names(search, (NameList){&name, 1}, sees_results);
        }
    }
}

NameList input_column_names(Arena *arena, const Request *request, const ParsedExpressions *parsed)
{
    NameSet empty = {.arena = arena, .order = name_order};
    NameSearch search = {.arena = arena, .request = request, .lets = empty, .renamed = empty};
    const Expression *comparison = parsed->comparison;
    for (size_t i = 0; i < request->output.as.count; i++)
        name_set_add(&search.renamed, request->output.as.names[i]);
    for (size_t i = 0; i < parsed->lets.count; i++) {
        search.let = parsed->let_names.names[i];
        want_fields(&search, (Expressions){parsed->lets.items + i, 1}, true);
        name_set_add(&search.lets, parsed->let_names.names[i]);
    }
    search.let = NULL;
    want_names(&search, request->command.by, false);
    want_names(&search, request->command.keys, false);
    want_names(&search, request->command.fields, false);
    want_names(&search, parsed->aggregated, false);
    want_names(&search, parsed->operator_names, false);
    want_fields(&search, (Expressions){&comparison, comparison != NULL}, false);
    want_fields(&search, parsed->when, false);
    want_fields(&search, parsed->whiles, false);
    want_fields(&search, parsed->where, true);
    want_fields(&search, parsed->asserts, !request->command.kind->writes_runs);
    if (!search.found.count ||
        !request->command.kind->plan) /* --select may well name results, so it is the last resort */
        want_names(&search, request->output.select, true);
    if (!search.found.count && search.doubtful)
        want_names(&search, (NameList){&search.doubtful, 1}, true);
    name_set_free(&search.lets);
    name_set_free(&search.renamed);
    return search.found;
}
