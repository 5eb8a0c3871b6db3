/* `flags`: the heads and tails of runs, and their numbers. */
#include "commands/filter.h"
#include "commands/table.h"

enum { HEAD, TAIL, RUN };

static const char *const result_names[] = {[HEAD] = "head", [TAIL] = "tail", [RUN] = "run", NULL};

/* The run's number: a count of the heads so far, leaving out the first row's. */
static Value run_number(Planner *planner)
{
    Program *program = planner->program;
    Value is_head =
        planner_and(planner, planner_not(planner, plan_is_first_row(planner)), planner->boundaries.starts_run);
    return program_fold(program, FOLD_SUM, is_head, VALUE_TRUE);
}

static bool plan_flags(Planner *planner)
{
    const Request *request = planner->request;
    if (!plan_boundaries(planner, true))
        return false;
    if (request->command.heads || !request->command.tails)
        planner_add_result(planner, result_names[HEAD], plan_other_run(planner, -1));
    if (request->command.tails || (!request->command.heads && !request->command.by.count))
        planner_add_result(planner, result_names[TAIL], plan_other_run(planner, 1));
    plan_filter(planner);
    if (request->command.run_id)
        planner_add_result(planner, result_names[RUN], run_number(planner));
    return true;
}

const Command flags_command = {
    .usage = {.name = "flags",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Mark the first and last record of each run of equal keys",
              .examples = "seam flags -k station,state samples/readings.csv\n"
                          "seam flags -k state --heads --filter --row-number samples/readings.csv\n"
                          "seam flags -s samples/probe.json -k tag --heads --count samples/probe.bin\n",
              .options = OPTIONS_FLAGS | OPTIONS_RECORDS},
    .plan = plan_flags,
    .result_names = result_names,
};
