#include "plan/binder/lets.h"

#include "expression/functions.h"
#include "plan/binder/binding.h"

/* Whether a let has the whole-run form of an aggregate, itself or through another let. */
static bool let_covers_runs(const Planner *planner, const Binding *binding)
{
    for (size_t i = 0; i < binding->expression->node_count; i++) {
        FieldList fields = binding->references[i].fields;
        if (fields.count && planner->fields.traits[fields.items[0]].covers_runs)
            return true;
    }
    return expression_covers_runs(binding->expression);
}

static FieldList define_let(Planner *planner, size_t let, const Binding *binding)
{
    FieldList fields = define_named(planner, binding, planner->parsed->let_names.names[let]);
    bool covers_runs = let_covers_runs(planner, binding);
    for (size_t i = 0; i < fields.count; i++) {
        planner->fields.traits[fields.items[i]].covers_runs = covers_runs;
        scope_add(planner->arena, &planner->names.scopes[SCOPE_LETS], planner->fields.leaves[fields.items[i]].name,
                  fields.items[i]);
    }
    if (planner->command->lets_are_results || (covers_runs && planner->names.are_of_runs))
        planner_add_family(planner, fields, let);
    return fields;
}

/* The first pass over a result of `runs`. As a let of records it hides no field: after x=sum(x), max(x) is of the
 * input. */
static void define_result_for_records(Planner *planner, size_t let)
{
    Let *state = &planner->lets[let];
    state->is_result_of_runs = true;
    if (scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, planner->parsed->let_names.names[let],
                    &(FieldList){0}) == FIELD_UNKNOWN)
        state->of_records = define_let(planner, let, state->binding);
}

/* Refuses a name such as v[k], where v is an array: it would only be a column of that name. A name such as P[kW] is
 * free to use. */
static bool check_name(Planner *planner, const char *name)
{
    for (const char *open = strchr(name, '['); open; open = strchr(open + 1, '[')) {
        size_t digits = strspn(open + 1, "0123456789");
        const char *first = arena_printf(planner->arena, "%.*s[0]", (int)(open - name), name);
        if ((digits && open[1 + digits] == ']') ||
            scopes_find(planner->arena, planner->names.scopes, SCOPE_COUNT, first, &(FieldList){0}) == FIELD_UNKNOWN)
            continue;
        return fail(planner->err, ERROR_USAGE,
                    "--let: the index in %s must be a number; to set the element that k picks, define each one, as in "
                    "-e 'v[1]=if(k == 1, 0, v[1])'",
                    quoted(name).text);
    }
    return true;
}

bool plan_lets(Planner *planner)
{
    enum { MAX_EXPLAINED = 16 }; /* each explanation is a pass over all the fields, and is seldom shown */
    size_t waiting = 0;
    for (size_t let = 0; let < planner->parsed->lets.count && planner_ok(planner); let++) {
        if (!check_name(planner, planner->parsed->let_names.names[let]))
            return false;
        Let *state = &planner->lets[let];
        Explanation explanation = waiting < MAX_EXPLAINED ? EXPLAIN_FULLY : EXPLAIN_BRIEFLY;
        state->binding =
            bind_let(planner, planner->parsed->lets.items[let], planner->parsed->let_names.names[let], explanation);
        if (state->binding && planner->command->writes_runs && let_covers_runs(planner, state->binding)) {
            define_result_for_records(planner, let);
        } else if (state->binding) {
            define_let(planner, let, state->binding);
        } else if (!planner->command->lets_are_results) {
            state->error = memcpy(ARENA_NEW(planner->arena, Error, 1), planner->err, sizeof(Error));
            planner->err->kind = ERROR_NONE;
            waiting++;
            planner_count_leaves(planner,
                                 0); /* restores the error if the command is too large, which waiting cannot mend */
        }
    }
    return planner_ok(planner);
}

/* The result that has exactly this name, or NO_FIELD. */
static size_t result_named(Planner *planner, const char *name)
{
    Scope *results = &planner->names.scopes[SCOPE_RESULTS];
    FieldList found = {0};
    bool is_exact = scopes_find(planner->arena, results, 1, name, &found) == FIELD_FOUND &&
                    strncmp(planner->fields.leaves[found.items[0]].name, name, strlen(name)) == 0;
    return is_exact ? found.items[0] : NO_FIELD;
}

/* Binds a let of records again, as a let of runs. NULL unless the let uses only keys, which are the same all through a
 * run. */
static const Binding *bind_to_keys(Planner *planner, const Binding *of_records)
{
    const Expression *expression = of_records->expression;
    const Binding *binding = bind_expression(planner, expression, EXPLAIN_BRIEFLY);
    planner->err->kind = ERROR_NONE;
    planner_count_leaves(planner, 0);
    for (size_t i = 0; binding && i < expression->node_count; i++) {
        NodeKind kind = expression->nodes[i]->kind;
        FieldList before = of_records->references[i].fields, now = binding->references[i].fields;
        if (kind == NODE_PREV || kind == NODE_NEXT || node_reads_cells(kind) || node_is_running(kind) ||
            before.count != now.count)
            return NULL;
        for (size_t leaf = 0; leaf < now.count; leaf++) {
            size_t key = now.items[leaf] - planner->results.items[0].field;
            if (key >= planner->results.key_count || planner->boundaries.keys.items[key] != before.items[leaf])
                return NULL;
        }
    }
    return binding;
}

/* Binds a result of `runs`. NULL, with no error, if it has been used for each record, and is a key or has no one value
 * for a run, as x - mean(x). */
static const Binding *bind_result(Planner *planner, size_t let)
{
    const char *name = planner->parsed->let_names.names[let];
    FieldList of_records = planner->lets[let].of_records;
    bool is_used = false;
    for (size_t i = 0; i < of_records.count; i++)
        is_used |= planner->fields.traits[of_records.items[i]].is_named;
    if (is_used && result_named(planner, name) - planner->results.items[0].field < planner->results.key_count)
        return NULL;
    const Binding *binding = bind_let(planner, planner->parsed->lets.items[let], name, EXPLAIN_FULLY);
    if (is_used) {
        planner->err->kind = ERROR_NONE;
        planner_count_leaves(planner, 0);
    }
    return binding;
}

bool plan_lets_of_results(Planner *planner)
{
    const ParsedExpressions *parsed = planner->parsed;
    for (size_t let = 0; let < parsed->lets.count && planner_ok(planner); let++) {
        const Binding *binding = planner->lets[let].binding;
        planner->lets[let].error = NULL;
        if (planner->lets[let].is_result_of_runs)
            binding = bind_result(planner, let);
        else if (!binding)
            binding = bind_let(planner, parsed->lets.items[let], parsed->let_names.names[let], EXPLAIN_FULLY);
        else if (planner->names.are_of_runs && result_named(planner, parsed->let_names.names[let]) == NO_FIELD)
            binding = bind_to_keys(planner, binding);
        else
            continue;
        if (binding)
            define_let(planner, let, binding);
    }
    const Scope *lets = &planner->names.scopes[SCOPE_LETS];
    for (size_t i = 0; i < lets->count && planner_ok(planner); i++) {
        size_t result = result_named(planner, lets->leaves[i].name);
        if (result != NO_FIELD && result != lets->fields[i] && result != planner->results.row_field)
            return fail(planner->err, ERROR_USAGE,
                        "--let: %s is also the name of a result; choose another, or see --as",
                        quoted(lets->leaves[i].name).text);
    }
    return planner_ok(planner);
}
