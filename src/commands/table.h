/* commands/table.h: the commands that read records and write records. Each is defined in the file of its name. */
#pragma once

#include "plan/command.h"

/* Each option belongs to some of these sets, and each command takes the options of some. */
typedef enum {
    OPTIONS_RECORDS = 1 << 0, /* input, output, lets and back end: every command in this table takes them */
    OPTIONS_SCHEMA = 1 << 1,
    OPTIONS_INFO = 1 << 2,
    OPTIONS_BENCH = 1 << 3,
    OPTIONS_DIFF = 1 << 4,
    OPTIONS_FLAGS = 1 << 5,
    OPTIONS_COMPARE = 1 << 6,
    OPTIONS_RUNS = 1 << 7,
    OPTIONS_SCAN = 1 << 8,
    OPTIONS_EVAL = 1 << 9,
    OPTIONS_CONVERT = 1 << 10,
} OptionSet;

extern const Command diff_command, flags_command, compare_command, runs_command, scan_command, eval_command,
    convert_command;

/* In the order of --help. Ends with NULL. */
extern const Command *const commands[];

/* The command called `name`, or NULL. */
const Command *command_find(const char *name);
