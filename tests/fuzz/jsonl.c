/* The whole reader of JSON Lines, through `command_check_reader`. */
#include "command.h"

/* None has a float sum, which would depend on the batches. */
static const char *const verbs[] = {
    "convert",
    "convert --to csv",
    "convert --to table",
    "diff",
    "diff -f a --replace",
    "flags",
    "runs --to csv",
    "convert --select b.c,a",
    "diff -f a --by b",
    "eval -e y=prev(a)",
    "runs -k a --agg first:b",
    "eval -e y=number(a)",
};

static const char *const options[] = {
    "--bad-rows skip",    "--bad-rows keep", "--null -",          "--null 7",     "--decimal-comma",
    "--limit 3",          "--row-number",    "--encoding latin1", "-t a:string",  "-t a:char[4]",
    "-t a:timestamp(ms)", "-t b.c:f32",      "-t b:bool",         "--quote none",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    command_check_reader("--from jsonl", (NameList){(const char **)verbs, COUNT_OF(verbs)},
                         (NameList){(const char **)options, COUNT_OF(options)}, data, size);
    return 0;
}
