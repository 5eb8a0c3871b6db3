/* cli/commands.h: what each command does once its options are read. */
#pragma once

#include "cli/options.h"

#include <stdio.h>

typedef struct {
    const char *name;
    unsigned options; /* the CommandIds whose options it takes */
    Primitive primitive;
    bool (*run)(Arena *arena, Options *options, Error *err);
    const char *arguments, *summary, *examples;
} Command;

/* Ends with an entry that has no name. */
extern const Command commands[];

/* NULL if there is none. */
const Command *command_find(const char *name);

/* Runs a whole command line, prints any error, and returns the exit code. It may be called again. */
int seam_main(int argc, char **argv);

MUST_CHECK bool run_stream(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_schema(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_info(Arena *arena, Options *options, Error *err);
MUST_CHECK bool run_bench(Arena *arena, Options *options, Error *err);

void print_overview(void);
void print_help(const Command *command);

/* A doubt that does not stop the run, on standard error. NULL is none. */
void print_note(const char *note);
