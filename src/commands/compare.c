/* `compare`: tests each record with an expression. */
#include "commands/filter.h"
#include "commands/table.h"
#include "plan/binder/conditions.h"

static const char *const result_names[] = {"match", NULL};

static bool plan_compare(Planner *planner)
{
    if (!plan_boundaries(planner, false))
        return false;
    planner->boundaries.stop_neighbours = planner->boundaries.starts_run != VALUE_FALSE; /* as in `eval` */
    if (!plan_condition_results(planner, planner->parsed->comparison, result_names[0]))
        return false;
    plan_filter(planner);
    return planner_ok(planner);
}

const Command compare_command = {
    .usage = {.name = "compare",
              .arguments = "EXPR [OPTIONS] [FILE...]",
              .summary = "Test each record with an expression",
              .examples = "seam compare 'temp > 12.5' --filter samples/readings.csv\n"
                          "seam compare 'state != \"ok\"' --count samples/readings.csv\n"
                          "seam compare 'pos.x < pos.y' -s samples/probe.json --only samples/probe.bin\n",
              .options = OPTIONS_COMPARE | OPTIONS_RECORDS},
    .plan = plan_compare,
    .result_names = result_names,
    .takes_comparison = true,
};
