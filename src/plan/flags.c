/* `flags`: the heads and tails of runs. */
#include "plan/planner.h"

void plan_filter(Planner *planner)
{
    if (!planner->request->filter && !planner->request->count)
        return;
    planner->results_hidden = true;
    planner->keep = VALUE_FALSE;
    for (size_t i = 0; i < planner->result_count; i++) {
        Term flags = planner->results[i].term;
        if (planner->results[i].element == 0) {
            Value any = program_any(planner->program, planner_and(planner, flags.value, flags.present));
            planner->keep = planner_or(planner, planner->keep, any);
        }
    }
}

static void add_flag(Planner *planner, const char *name, FieldList keys, int side)
{
    Result flag = {.name = name,
                   .family = planner->result_count,
                   .term = {planner_not(planner, plan_same_run(planner, keys, side)), VALUE_TRUE},
                   .type = TYPE_BOOL,
                   .size = 1,
                   .field = NO_FIELD,
                   .is_flag = true};
    *ARENA_PUSH(planner->arena, planner->results, planner->result_count) = flag;
}

bool plan_flags(Planner *planner, Error *err)
{
    const Request *request = planner->request;
    FieldList keys = {0};
    if (!planner_find(planner, request->keys, &keys, NULL, err))
        return false;
    for (size_t field = 0; !request->keys.count && field < planner->index.count; field++)
        *ARENA_PUSH(planner->arena, keys.items, keys.count) = field;
    if (request->heads || !request->tails)
        add_flag(planner, "head", keys, -1);
    if (request->tails || !request->heads)
        add_flag(planner, "tail", keys, 1);
    plan_filter(planner);
    return true;
}
