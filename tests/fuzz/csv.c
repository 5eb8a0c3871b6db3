/* The whole CSV reader, through `command_check_reader`. */
#include "command.h"

/* None has a float sum, which would depend on the batches. */
static const char *const verbs[] = {
    "diff",
    "convert",
    "flags",
    "runs",
    "scan --op max",
    "convert --to tsv",
    "convert --select c2,c1",
    "diff -f c2 --by c1",
    "diff --right --replace",
    "compare c1==c2",
    "eval -e y=c1-prev(c1)",
    "runs -k c1 --agg first:c2,min:c2",
    "convert --to bin",
};

static const char *const options[] = {
    "--no-header",
    "-d ;",
    "-d tab",
    "-d space",
    "-d ,",
    "--quote none",
    "--quote '",
    "--comment #",
    "--keep-blank",
    "--skip 1",
    "--null -",
    "--decimal-comma",
    "--thousands ,",
    "--thousands .",
    "--time-format %d/%m/%Y",
    "--limit 3",
    "--row-number",
    "--encoding latin1",
    "-t c1:string",
    "-t c1:char[4]",
    "-t c1:timestamp(ms)",
    "-t c2:f32",
    "-t c2:i16",
    "-t c2:bool",
    "--spreadsheet",
    "--bad-rows skip",
    "--bad-rows keep",
    "--header-rows 2",
    "--skip-last 1",
    "--trim",
    "--escape \\",
    "--null -1.5",
    "--null 7",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    command_check_reader("", (NameList){(const char **)verbs, COUNT_OF(verbs)},
                         (NameList){(const char **)options, COUNT_OF(options)}, data, size);
    return 0;
}
