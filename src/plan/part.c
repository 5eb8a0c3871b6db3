/* --part: a program that folds also computes rows of other parts, and must not write them or fail for their results. */
#include "plan/planner.h"

static Value comes_before(Program *program, uint64_t row)
{
    Value own = program_row(program);
    return program_binary(program, OP_LESS, own, program_constant(program, TYPE_I64, &row));
}

/* Folds start from zeros, so a run that began before the part seems to have had no restart. */
static Value owns_run(Program *program, const Portion *portion)
{
    Value starts_one = program->restart;
    if (portion->has_later)
        starts_one = program_binary(program, OP_AND, starts_one, comes_before(program, portion->end));
    return program_fold(program, FOLD_FIRST, starts_one, VALUE_TRUE);
}

void plan_portion(Planner *planner, Job *job)
{
    Program *program = planner->program;
    const Portion *portion = &job->portion;
    Value is_own = VALUE_TRUE;
    if (program->folding == FOLDING_BY_RUN && (portion->has_earlier || portion->has_later))
        is_own = job->owns_run = owns_run(program, portion);
    else if (portion->first_computed < portion->first_own)
        is_own = planner_not(planner, comes_before(program, portion->first_own));
    planner->keep = planner_and(planner, planner->keep, is_own);
    for (size_t i = 0; i < program->check_count; i++)
        if (program->instructions[program->checks[i]].late)
            program->checks[i] = planner_and(planner, program->checks[i], is_own);
}
