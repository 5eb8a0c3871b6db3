#include "plan/notes/step_note.h"

static bool is_prev(const Node *node)
{
    return node->kind == NODE_PREV;
}

/* A step under `if`, in a comparison or multiplied by one does not count: it may well be guarded. */
bool node_has_step(const Planner *planner, const Binding *binding, const Node *node)
{
    FieldList fields = binding->references[node->number].fields;
    if (node->kind == NODE_FIELD)
        return fields.count && planner->fields.traits[fields.items[0]].has_step;
    if (node->kind == NODE_SUBTRACT && (is_prev(node->args[0]) || is_prev(node->args[1])))
        return true;
    if (node->kind == NODE_MULTIPLY &&
        (node_is_comparison(node->args[0]->kind) || node_is_comparison(node->args[1]->kind)))
        return false;
    bool is_arithmetic =
        node->kind == NODE_CALL || node->kind == NODE_COALESCE || (node->kind >= NODE_ADD && node->kind <= NODE_MAX);
    for (size_t i = 0; is_arithmetic && i < node->arg_count; i++)
        if (binding->references[node->args[i]->number].has_step)
            return true;
    return false;
}

void note_steps_across_runs(Planner *planner)
{
    const Boundaries *boundaries = &planner->boundaries;
    if (boundaries->step == BOUNDARIES_SET && !boundaries->stop_neighbours && boundaries->starts_run != VALUE_FALSE &&
        planner->request->command.keys.count && !planner->request->command.before)
        planner_note(planner, VALUE_TRUE,
                     "prev sees across the boundaries of -k, so each run's total has the step from the run before it; "
                     "to keep within runs, write delta(x) for x - prev(x)");
}

void note_fields_added_up(Planner *planner, FieldList fields)
{
    if (planner->fields.traits[fields.items[0]].has_step)
        note_steps_across_runs(planner);
}
