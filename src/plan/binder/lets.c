/* Expressions in a command: the fields of -e, and conditions. */
#include "plan/binder/binding.h"

/* Calls the fields `name`, or `name[0]` and so on. */
static FieldList define_named(Planner *planner, const Binding *binding, const char *name)
{
    FieldList fields = define_expression(planner, binding);
    for (size_t i = 0; i < fields.count; i++)
        planner->fields[fields.items[i]].name =
            binding->array_count ? arena_printf(planner->arena, "%s[%zu]", name, i) : name;
    return fields;
}

static void add_results(Planner *planner, FieldList fields, size_t family)
{
    for (size_t i = 0; i < fields.count; i++)
        *ARENA_PUSH(planner->arena, planner->results, planner->result_count) = (Result){fields.items[i], family, false};
}

static void define_let(Planner *planner, size_t let, const Binding *binding)
{
    FieldList fields = define_named(planner, binding, planner->parsed->let_names.names[let]);
    for (size_t i = 0; i < fields.count; i++)
        scope_add(planner->arena, &planner->scopes[SCOPE_LETS], planner->fields[fields.items[i]].name, fields.items[i]);
    if (planner->command->lets_are_results)
        add_results(planner, fields, let);
}

bool plan_lets(Planner *planner)
{
    enum { MAX_EXPLAINED = 16 }; /* each explanation is a pass over all the fields, and is seldom shown */
    size_t waiting = 0;
    for (size_t let = 0; let < planner->parsed->lets.count && planner_ok(planner); let++) {
        Let *state = &planner->lets[let];
        planner->is_terse = waiting >= MAX_EXPLAINED;
        state->binding = bind_expression(planner, planner->parsed->lets.items[let]);
        planner->is_terse = false;
        if (state->binding) {
            define_let(planner, let, state->binding);
        } else if (!planner->command->lets_are_results) {
            state->error = memcpy(ARENA_NEW(planner->arena, Error, 1), planner->err, sizeof(Error));
            planner->err->kind = ERROR_NONE;
            waiting++;
            planner_count_leaves(planner, 0); /* no result will mend that */
        }
    }
    return planner_ok(planner);
}

static size_t result_named(Planner *planner, const char *name)
{
    Scope *results = &planner->scopes[SCOPE_RESULTS];
    FieldList found = {0};
    bool is_exact = scopes_find(planner->arena, results, 1, name, &found) == FIELD_FOUND &&
                    strncmp(planner->fields[found.items[0]].name, name, strlen(name)) == 0;
    return is_exact ? found.items[0] : NO_FIELD;
}

/* The same expression of a run, if it is made from the keys alone; else NULL. */
static const Binding *bind_to_keys(Planner *planner, const Binding *of_records)
{
    const Expression *expression = of_records->expression;
    planner->is_terse = true;
    const Binding *binding = bind_expression(planner, expression);
    planner->is_terse = false;
    planner->err->kind = ERROR_NONE;
    planner_count_leaves(planner, 0);
    for (size_t i = 0; binding && i < expression->node_count; i++) {
        NodeKind kind = expression->nodes[i]->kind;
        FieldList before = of_records->references[i].fields, now = binding->references[i].fields;
        if (kind == NODE_PREV || kind == NODE_NEXT || before.count != now.count)
            return NULL;
        for (size_t leaf = 0; leaf < now.count; leaf++) {
            size_t key = now.items[leaf] - planner->results[0].field;
            if (key >= planner->key_results || planner->keys.items[key] != before.items[leaf])
                return NULL;
        }
    }
    return binding;
}

bool plan_lets_of_results(Planner *planner)
{
    const ParsedExpressions *parsed = planner->parsed;
    for (size_t let = 0; let < parsed->lets.count && planner_ok(planner); let++) {
        const Binding *binding = planner->lets[let].binding;
        planner->lets[let].error = NULL;
        if (!binding)
            binding = bind_expression(planner, parsed->lets.items[let]);
        else if (planner->run_start && result_named(planner, parsed->let_names.names[let]) == NO_FIELD)
            binding = bind_to_keys(planner, binding);
        else
            continue;
        if (binding)
            define_let(planner, let, binding);
    }
    const Scope *lets = &planner->scopes[SCOPE_LETS];
    for (size_t i = 0; i < lets->count && planner_ok(planner); i++) {
        size_t result = result_named(planner, lets->leaves[i].name);
        if (result != NO_FIELD && result != lets->fields[i] && result != planner->row_field)
            return fail(planner->err, ERROR_USAGE,
                        "--let: %s is also the name of a result; choose another, or see --as",
                        quoted(lets->leaves[i].name).text);
    }
    return planner_ok(planner);
}

Term plan_any_true(Planner *planner, FieldList flags)
{
    BuildContext context = planner_context(planner, (FieldList){0});
    FieldSets sets = field_sets_make(planner, &flags, 1);
    Term any = term_of(VALUE_FALSE);
    for (size_t i = 0; i < sets.count && planner_ok(planner); i++) {
        Term some = term_truth(&context, planner_load(planner, fields_pick(planner, flags, sets.items[i]), USE_NUMBER));
        any.value = planner_or(planner, any.value,
                               program_any(planner->program, planner_and(planner, some.present, some.value)));
        any.checks = checks_merge(&context, any.checks, some.checks, VALUE_TRUE);
    }
    return any;
}

static Binding *bind_condition(Planner *planner, const Expression *expression)
{
    Binding *binding = bind_expression(planner, expression);
    if (binding)
        binding->is_condition = true;
    return binding;
}

Term plan_condition(Planner *planner, const Expression *expression)
{
    const Binding *binding = bind_condition(planner, expression);
    return binding ? plan_any_true(planner, define_expression(planner, binding)) : term_of(VALUE_FALSE);
}

void plan_conditions(Planner *planner, Expressions conditions, Value *holds)
{
    for (size_t i = 0; i < conditions.count; i++) {
        Term condition = plan_condition(planner, conditions.items[i]);
        planner_check(planner, condition, *holds);
        *holds = planner_and(planner, *holds, condition.value);
    }
}

bool plan_condition_results(Planner *planner, const Expression *expression, const char *name)
{
    const Binding *binding = bind_condition(planner, expression);
    if (binding)
        add_results(planner, define_named(planner, binding, name), 0);
    return binding;
}
