#include "plan/groups.h"

#include "number/number_text.h"
#include "plan/notes/zone_notes.h"
#include "plan/planner.h"

/* Gives equal floats equal bits, since keys are compared by their bytes. Every NaN becomes one NaN, and adding 0 turns
 * -0 into 0. */
static Value canonical_float(Program *program, Value value)
{
    ScalarType type = program_type(program, value);
    U64 nan = 0;
    if (!type_is_float(type))
        return value;
    parse_value(type, "nan", strlen("nan"), &nan);
    return program_select(program, program_unary(program, OP_IS_NAN, value), program_constant(program, type, &nan),
                          program_binary(program, OP_ADD, value, program_constant(program, type, NULL)));
}

/* Adds `fields`, which are of one kind, to the outputs of the program of keys. */
static void add_keys(Planner *planner, FieldList fields)
{
    Program *program = planner->program, *keys = planner->group_keys.program;
    Term term = planner_load(planner, fields, USE_TEXT);
    note_clocks_as_text(planner, fields);
    ScalarType type = program_type(program, term.value);
    Value parts[] = {canonical_float(program, term.value), term.present,
                     planner_and(planner, term.present, term.is_time)};
    /* A missing key must have one form. The input's are zeros already, and its text needs no validity: only missing
     * text is empty, unless the file marks nulls. */
    if (fields.items[0] >= planner->fields.input_count)
        parts[0] = program_select(program, term.present, parts[0], program_constant(program, type, NULL));
    else if (type == TYPE_STRING && !planner->fields.leaves[fields.items[0]].stored)
        parts[1] = VALUE_TRUE;
    program_copy(program, keys, (Value *[]){&parts[0], &parts[1], &parts[2]}, COUNT_OF(parts), 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!i || parts[i] > VALUE_TRUE)
            program_output(keys, parts[i]);
    checks_apply(program, term.checks, keys);
}

bool plan_group_keys(Planner *planner)
{
    const Request *request = planner->request;
    if (!request->command.by.count)
        return true;
    if (!planner_find(planner, request->command.by, &planner->group_keys.fields, NULL))
        return false;
    planner->group_keys.program = program_new(planner->arena);
    FieldSets sets = field_sets_make(planner, &planner->group_keys.fields, 1);
    for (size_t i = 0; i < sets.count && planner_ok(planner); i++)
        add_keys(planner, fields_pick(planner, planner->group_keys.fields, sets.items[i]));
    return planner_ok(planner);
}

/* Whether the program needs earlier rows of the group, if only to number the runs. */
static bool needs_groups(const Program *program)
{
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live && each->shift)
            return true;
    return program->boundaries || program_folds(program);
}

/* Restates the programs of the passes that need to know the groups. */
static bool group_passes(Planner *planner, Job *job, const Program *keys)
{
    job->pass_groupings = ARENA_NEW(planner->arena, Grouping, job->passes.count);
    for (size_t i = 0; i < job->passes.count; i++) {
        Program *program = job->passes.items[i].program;
        job->passes.items[i].history = 0; /* each group has its own */
        if (!program || !needs_groups(program))
            continue;
        if (!grouping_make(program, keys, VALUE_FALSE, planner->request->settings.stays_on_cpu,
                           planner->request->settings.isa, &(int){NO_OUTPUT}, &job->pass_groupings[i], planner->err))
            return false;
        job->pass_groupings[i].is_staged = true;
    }
    return true;
}

static bool group_round(Planner *planner, Job *job, size_t stride)
{
    /* A last round that looks at each row alone, with its late values or its joined fields, has no use for groups. */
    bool groups_have_served =
        job->earlier_count || (planner->reader->join && !job->handover && !planner->group_keys.program->check_count);
    if (groups_have_served && !job->passes.count && !needs_groups(job->program))
        return true;
    Program *keys = memcpy(ARENA_NEW(planner->arena, Program, 1), planner->group_keys.program, sizeof *keys);
    keys->stride = stride;
    if (!group_passes(planner, job, keys))
        return false;
    const bool is_for_passes = job->passes.count && !needs_groups(job->program),
               may_link = is_for_passes || planner->request->settings.stays_on_cpu;
    if (is_for_passes)
        job->program->reach_before = 0;
    Grouping *grouping = ARENA_NEW(planner->arena, Grouping, 1);
    job->grouping = grouping;
    bool is_made = grouping_make(job->program, keys, job->handover ? VALUE_FALSE : planner->names.run_start, may_link,
                                 planner->request->settings.isa, &job->keep, grouping, planner->err);
    grouping->is_staged = job->passes.count;
    grouping->is_for_passes = is_for_passes;
    grouping->may_repeat = grouping->is_linked && planner->request->settings.stays_on_cpu;
    for (size_t i = 0; i < job->passes.count; i++)
        grouping->may_repeat &= !job_pass_grouping(job, i) || job_pass_grouping(job, i)->is_linked;
    job->program = grouping->program;
    return is_made;
}

bool plan_grouping(Planner *planner, Job *job)
{
    Program *keys = planner->group_keys.program;
    if (!keys)
        return true;
    program_finish(keys, job->reader->stride);
    if (keys->reach_before)
        return fail(planner->err, ERROR_USAGE, "--by cannot use prev, since the groups decide what a record follows");
    if (keys->reach_after)
        return fail(planner->err, ERROR_USAGE, "--by cannot use next, since the groups decide what follows a record");
    for (size_t i = 0; i < keys->count; i++)
        if (keys->instructions[i].live && keys->instructions[i].stage)
            return fail(planner->err, ERROR_USAGE,
                        "--by cannot use an aggregate, or a recurrence, since the groups decide what it covers");
    for (size_t i = 0; i <= job->earlier_count; i++)
        if (!group_round(planner, job_round(job, i), job_stride(job, i)))
            return false;
    return true;
}
