/* `convert`: computes nothing, so only the options of the input and the output have any effect. */
#include "commands/table.h"

const Command convert_command = {
    .usage = {.name = "convert",
              .arguments = "[OPTIONS] [FILE...]",
              .summary = "Change the format alone",
              .examples = "seam convert -s samples/probe.json samples/probe.bin\n"
                          "seam convert --to tsv --select station,temp samples/readings.csv\n"
                          "seam convert -t temp:f32 --select temp --to bin samples/readings.csv | wc -c\n",
              .options = OPTIONS_RECORDS},
};
