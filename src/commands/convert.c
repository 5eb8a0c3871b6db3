/* `convert`: computes nothing, so only the options of the input and the output have any effect. */
#include "commands/table.h"
#include "plan/planner.h"

/* -k and --by are here for the sake of --every and --asof. Aggregates in -e and --where follow them too. */
static bool plan_convert(Planner *planner)
{
    const Request *request = planner->request;
    const InputRequest *input = &request->input;
    if (request->command.keys.count && !input->every)
        return fail(planner->err, ERROR_USAGE, "in convert, -k goes with --every; to compute within runs, use eval");
    if (request->command.by.count && !input->every && !input_has_asof(input))
        return fail(planner->err, ERROR_USAGE,
                    "in convert, --by goes with --asof or --every; to compute within groups, use eval");
    return !request->command.keys.count || plan_boundaries(planner, false);
}

const Command convert_command = {
    .usage = {.name = "convert",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Change the format alone",
              .examples = "seam convert -s samples/probe.json samples/probe.bin\n"
                          "seam convert --to tsv --select station,temp samples/readings.csv\n"
                          "seam convert -t temp:f32 --select temp --to bin samples/readings.csv | wc -c\n",
              .options = OPTIONS_CONVERT | OPTIONS_RECORDS},
    .plan = plan_convert,
};
