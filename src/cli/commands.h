/* cli/commands.h: what each command does once its options are read. */
#pragma once

#include "cli/options.h"
#include "formats/text/flaw_log.h"

#include <stdio.h>

/* The usage of each command in turn: those of src/commands, then schema, info and bench. NULL past the last. */
const Usage *usage_at(size_t index);

/* Runs a whole command line, prints any error, and returns the exit code. It may be called again. */
int seam_main(int argc, char **argv);

/* Runs any command of src/commands. */
MUST_CHECK bool run_stream(Arena *arena, Options *options, Error *err);

/* Prints a layout that is given, or inferred from files. */
MUST_CHECK bool run_schema(Arena *arena, Options *options, Error *err);

/* Lists the back ends and devices. */
MUST_CHECK bool run_info(Arena *arena, Options *options, Error *err);

/* Times commands on generated records. */
MUST_CHECK bool run_bench(Arena *arena, Options *options, Error *err);

/* Prints `seam --help`. */
void print_overview(void);

/* Prints `seam COMMAND --help`. */
void print_help(Arena *arena, const Usage *usage);

/* Prints a warning that does not stop the run, on standard error. Prints nothing for NULL. */
void print_note(const char *note);

/* Prints the count of bad rows, and the notes on rows that were read as they stand. */
void print_flaws(Arena *arena, const FlawLog *log);
