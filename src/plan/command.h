/* plan/command.h: what the planner and the command line know of a command. src/commands has one for each. */
#pragma once

#include "base/arena.h"

typedef struct Planner Planner;

/* A word that an option takes, such as the `xor` of --op xor. An array of these ends with one that has no name. */
typedef struct {
    const char *name;
    int meaning; /* a value of an enum that the command chooses */
} Keyword;

/* How a command is written, for the parser and for --help. */
typedef struct {
    const char *name;
    const char *arguments;  /* what follows the name in the usage line */
    const char *summary;    /* one sentence, with no full stop */
    const char *examples;   /* whole lines; the overview shows the first */
    unsigned options;       /* the OptionSets that the command takes */
    const Keyword *ops;     /* of --op, the default first; NULL without that option */
    bool has_aggregate_ops; /* --op also takes the running aggregates */
    bool takes_agg;
} Usage;

typedef struct {
    Usage usage;

    /* Adds the command's results to the plan. NULL if the command computes nothing. */
    bool (*plan)(Planner *planner);

    const char *const *result_names; /* of results that have fixed names; ends with NULL, or is NULL */
    const char *result_suffix;       /* turns a field's name into its result's; or NULL */

    bool takes_comparison;      /* the first argument is an expression, not a file */
    bool takes_fields;          /* there is a result for each field of -f, and so perhaps none */
    bool lets_are_results;      /* the command computes nothing but its lets */
    bool writes_runs;           /* a row of the output is a run, not a record */
    bool folds_restart_at_runs; /* no running value crosses a boundary of -k or --when */
    bool before_starts_folds;   /* the record of --before holds the running values so far */
} Command;

/* The keyword called `name`, or NULL. */
const Keyword *keyword_find(const Keyword *keywords, const char *name);

/* Added to an aggregate's index in its table, to give the meaning of its keyword. */
enum { AGGREGATE_MEANING = 1000 };

/* The keywords of --op; NULL without that option. */
const Keyword *usage_ops(Arena *arena, const Usage *usage);

/* The keywords of --agg. */
const Keyword *aggregate_keywords(Arena *arena);

/* The names as "a|b|c". */
const char *keywords_text(Arena *arena, const Keyword *keywords);

/* Whether the command could give a result this name, which has no subscript. */
bool command_may_name_result(const Command *command, const char *name);
