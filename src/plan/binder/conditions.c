#include "plan/binder/conditions.h"

#include "plan/binder/binding.h"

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
    Binding *binding = bind_expression(planner, expression, EXPLAIN_FULLY);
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
        planner_add_family(planner, define_named(planner, binding, name), 0);
    return binding;
}

static void plan_assertion(Planner *planner, const Binding *binding, Value guard)
{
    BuildContext context = planner_context(planner, (FieldList){0});
    CheckMessage message = {
        .problem = arena_printf(planner->arena, "--assert %s is false", quoted(binding->expression->text).text),
        .is_assertion = true};
    FieldList flags = define_expression(planner, binding);
    FieldSets sets = field_sets_make(planner, &flags, 1);
    for (size_t i = 0; i < sets.count && planner_ok(planner); i++) {
        Term holds = planner_load(planner, fields_pick(planner, flags, sets.items[i]), USE_NUMBER);
        holds = term_truth(&context, holds);
        Value failed = planner_and(planner, holds.present, planner_not(planner, holds.value));
        holds.checks = checks_merge(&context, holds.checks, checks_of(planner->program, failed, message), VALUE_TRUE);
        planner_check(planner, holds, guard);
    }
}

bool plan_assertions(Planner *planner, Value guard)
{
    Expressions asserts = planner->parsed->asserts;
    for (size_t i = 0; i < asserts.count && planner_ok(planner); i++) {
        const Binding *binding = bind_condition(planner, asserts.items[i]);
        if (binding)
            plan_assertion(planner, binding, guard);
    }
    return planner_ok(planner);
}
