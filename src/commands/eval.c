/* `eval`: writes the lets, with `prev` and `next` kept within runs. */
#include "commands/table.h"
#include "plan/planner.h"

/* The lets are the results already. Boundaries are planned first, so a let that defines them can still see across
 * them. */
static bool plan_eval(Planner *planner)
{
    bool planned = plan_boundaries(planner, false);
    planner->boundaries.stop_neighbours = true;
    return planned;
}

const Command eval_command = {
    .usage =
        {.name = "eval",
         .arguments = "-e NAME=EXPR [OPTIONS] [FILE...]",
         .summary = "Compute new columns from a record and its neighbours",
         .examples =
             "seam eval -k station -e 'per_hour=(temp - prev(temp)) / (time - prev(time)) * 1h' samples/readings.csv\n"
             "seam eval -s samples/probe.json -e 'r=sqrt(pos.x * pos.x + pos.y * pos.y)' --precision 2 "
             "samples/probe.bin\n",
         .options = OPTIONS_EVAL | OPTIONS_RECORDS},
    .plan = plan_eval,
    .lets_are_results = true,
};
