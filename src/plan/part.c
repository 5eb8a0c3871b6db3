#include "plan/part.h"

#include "plan/planner.h"

static Value comes_before(Program *program, uint64_t row)
{
    Value own = program_row(program);
    return program_binary(program, OP_LESS, own, program_constant(program, TYPE_I64, &row));
}

/* True for the runs that start in this part. Folds start from zeros, so a run that began in an earlier part seems never
 * to have restarted. */
static Value owns_run(Program *program, const PartRange *part_range)
{
    Value starts_one = program->restart;
    if (part_range->first_computed < part_range->first_own)
        starts_one = program_binary(program, OP_AND, starts_one,
                                    program_unary(program, OP_NOT, comes_before(program, part_range->first_own)));
    if (part_range->has_later)
        starts_one = program_binary(program, OP_AND, starts_one, comes_before(program, part_range->end));
    return program_fold(program, FOLD_FIRST, starts_one, VALUE_TRUE);
}

Value plan_is_own_row(Planner *planner)
{
    const PartRange *part_range = &planner->request->settings.part_range;
    if (planner->command->writes_runs && part_range->has_later)
        return comes_before(planner->program, part_range->end);
    if (part_range->first_computed < part_range->first_own)
        return planner_not(planner, comes_before(planner->program, part_range->first_own));
    return VALUE_TRUE;
}

void plan_part_range(Planner *planner, Job *job)
{
    Program *program = planner->program;
    const PartRange *part_range = &job->part_range;
    Value is_own;
    if (program->folding == FOLDING_BY_RUN && (part_range->has_earlier || part_range->has_later))
        is_own = job->owns_run = owns_run(program, part_range);
    else
        is_own = plan_is_own_row(planner);
    planner->keep = planner_and(planner, planner->keep, is_own);
    for (Value *check = program->checks; check < program->checks + program->check_count; check++) {
        if (program->instructions[*check].after_fold)
            *check = planner_and(planner, *check, is_own);
        else if (program_is_staged(program, *check) && part_range->first_computed < part_range->first_own)
            *check = planner_and(planner, *check, planner_not(planner, comes_before(program, part_range->first_own)));
    }
}
