/* Where runs begin and end. */
#include "plan/planner.h"

/* True where the keys differ from those of the next record (`side` 1) or the previous one (-1). */
static Value keys_differ(Planner *planner, FieldList keys, int side)
{
    Program *program = planner->program;
    Groups groups = planner_group(planner, &keys, NULL);
    Value any = VALUE_FALSE;
    for (size_t i = 0; i < groups.count; i++) {
        FieldList fields = planner_pick(planner, keys, groups.groups[i]);
        Term own = planner_load(planner, fields, USE_TEXT, 0), other = planner_load(planner, fields, USE_TEXT, side);
        Value differs = program_binary(program, OP_DIFFERS, own.value, other.value);
        /* Missing values are zeros, so they equal one another. Only missing text is empty; a number may be 0 too. */
        if (program_type(program, own.value) != TYPE_STRING)
            differs = planner_or(planner, differs, program_binary(program, OP_DIFFERS, own.present, other.present));
        any = planner_or(planner, any, program_any(program, differs));
    }
    return any;
}

Value plan_same_run(Planner *planner, FieldList keys, int64_t shift)
{
    Program *program = planner->program;
    Value exists = program_exists(program, shift);
    /* For a longer shift this value goes unused, but it still tells which fields --before or --after must give. */
    Value boundary = keys_differ(planner, keys, shift < 0 ? -1 : 1);
    if (keys.count && shift != 1 && shift != -1) {
        /* Equal keys are not enough: other runs may lie between the two. */
        planner->program = program->boundaries = program_new(planner->arena);
        program_output(planner->program, keys_differ(planner, keys, -1));
        planner->program = program;
        boundary = program_binary(program, OP_DIFFERS, program_run(program, 0), program_run(program, shift));
    }
    return planner_and(planner, exists, planner_not(planner, boundary));
}
