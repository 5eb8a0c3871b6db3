#include "commands/filter.h"

#include "plan/binder/conditions.h"

void plan_filter(Planner *planner)
{
    if (!planner->request->command.filter && !planner->request->output.count)
        return;
    FieldList flags = {0};
    for (size_t i = 0; i < planner->results.count; i++) {
        planner->results.items[i].is_optional = true;
        *ARENA_PUSH(planner->arena, flags.items, flags.count) = planner->results.items[i].field;
    }
    Term any = plan_any_true(planner, flags);
    planner_check(planner, any, VALUE_TRUE);
    planner->keep = any.value;
}
