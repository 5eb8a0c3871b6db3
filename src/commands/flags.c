/* `flags`: the heads and tails of runs, and their numbers. */
#include "plan/planner.h"

void plan_filter(Planner *planner)
{
    if (!planner->request->command.filter && !planner->request->output.count)
        return;
    FieldList flags = {0};
    for (size_t i = 0; i < planner->result_count; i++) {
        planner->results[i].is_optional = true;
        *ARENA_PUSH(planner->arena, flags.items, flags.count) = planner->results[i].field;
    }
    Term any = plan_any_true(planner, flags);
    planner_check(planner, any, VALUE_TRUE);
    planner->keep = any.value;
}

/* The heads so far, but for the first row's. Nothing restarts the count. */
static Value run_number(Planner *planner)
{
    Program *program = planner->program;
    Value is_head = planner_and(planner, planner_not(planner, plan_is_first_row(planner)), planner->boundary);
    return program_fold(program, FOLD_SUM, is_head, VALUE_TRUE);
}

bool plan_flags(Planner *planner)
{
    const Request *request = planner->request;
    if (!plan_boundaries(planner, true))
        return false;
    if (request->command.heads || !request->command.tails)
        planner_add_result(planner, "head", plan_other_run(planner, -1));
    if (request->command.tails || (!request->command.heads && !request->command.by.count))
        planner_add_result(planner, "tail", plan_other_run(planner, 1));
    plan_filter(planner);
    if (request->command.run_id)
        planner_add_result(planner, "run", run_number(planner));
    return true;
}
