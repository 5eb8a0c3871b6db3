/* Expressions in a command: the fields of -e, conditions, and the commands `eval` and `compare`. */
#include "plan/binding.h"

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

/* False if a name in it is not in scope. */
static bool define_let(Planner *planner, size_t let)
{
    const Binding *binding = bind_expression(planner, planner->formulas->lets.items[let]);
    if (!binding)
        return false;
    FieldList fields = define_named(planner, binding, planner->formulas->let_names.names[let]);
    for (size_t i = 0; i < fields.count && planner_is_sound(planner); i++)
        scope_add(planner->arena, &planner->scopes[SCOPE_LETS], planner->fields[fields.items[i]].name, fields.items[i]);
    if (planner->request->primitive == PRIMITIVE_EVAL)
        add_results(planner, fields, let);
    return true;
}

/* Sets the error aside, for whatever asks for the let. */
static void postpone(Planner *planner, size_t let)
{
    Error *kept = ARENA_NEW(planner->arena, Error, 1);
    *kept = *planner->err;
    planner->let_errors[let] = kept;
    planner->err->kind = ERROR_NONE;
}

bool plan_lets(Planner *planner, bool results_known)
{
    Primitive primitive = planner->request->primitive;
    for (size_t let = 0; let < planner->formulas->lets.count && planner_is_sound(planner); let++) {
        bool is_due = !results_known || planner->let_errors[let];
        planner->let_errors[let] = NULL;
        if (is_due && !define_let(planner, let) && !results_known && primitive != PRIMITIVE_EVAL)
            postpone(planner, let);
        /* One that is made from the keys alone holds for a run too. */
        if (!is_due && planner->run_start && !(define_let(planner, let) && planner_is_sound(planner)))
            planner->err->kind = ERROR_NONE;
    }
    return planner_is_sound(planner);
}

Term plan_any_true(Planner *planner, FieldList flags)
{
    Site site = planner_site(planner, (FieldList){0});
    Groups groups = planner_group(planner, &flags, 1);
    Term any = term_of(VALUE_FALSE);
    for (size_t i = 0; i < groups.count && planner_is_sound(planner); i++) {
        Term some = planner_load(planner, planner_pick(planner, flags, groups.groups[i]), USE_NUMBER);
        any.value = planner_or(planner, any.value,
                               program_any(planner->program, planner_and(planner, some.present, some.value)));
        any.hazards = hazards_join(&site, any.hazards, some.hazards, VALUE_TRUE);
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

bool plan_compare(Planner *planner)
{
    const Binding *binding = bind_condition(planner, planner->formulas->comparison);
    if (!binding)
        return false;
    add_results(planner, define_named(planner, binding, "match"), 0);
    plan_filter(planner);
    return planner_is_sound(planner);
}

/* The lets are its results already. Those that the boundaries need are loaded before they stop at any. */
bool plan_eval(Planner *planner)
{
    bool planned = plan_boundaries(planner, false);
    planner->within_runs = true;
    return planned;
}
