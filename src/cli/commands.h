/* cli/commands.h: what each command does once its options are read. */
#pragma once

#include "cli/options.h"

#include <stdio.h>

/* The usage of each command in turn: those of src/commands, then schema, info and bench. NULL past the last. */
const Usage *usage_at(size_t index);

/* Runs a whole command line, prints any error, and returns the exit code. It may be called again. */
int seam_main(int argc, char **argv);

MUST_CHECK bool run_stream(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_schema(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_info(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_bench(Arena *arena, Options *options, Error *err);

void print_overview(void);
void print_help(Arena *arena, const Usage *usage);

/* A doubt that does not stop the run, on standard error. NULL is none. */
void print_note(const char *note);
