/* plan/planner.h: the state of planning. Each part of it has its own header, with the functions that change it. */
#pragma once

#include "plan/associativity.h"
#include "plan/binder/lets.h"
#include "plan/binder/parsed.h"
#include "plan/boundaries.h"
#include "plan/edge_records.h"
#include "plan/field_sets.h"
#include "plan/fields.h"
#include "plan/groups.h"
#include "plan/names.h"
#include "plan/notes/notes.h"
#include "plan/output/results.h"

/* Counts that are held to limits, so that a huge command is refused before it uses up the stack or the memory. */
typedef struct {
    size_t depth;        /* of the expressions now being compiled, one within another */
    size_t leaves_named; /* by the whole command, counting each time */
} CommandSize;

struct Planner {
    Arena *arena;
    const Request *request;
    const Command *command;
    const ParsedExpressions *parsed;
    Reader *reader;
    Program *program;
    Error *err; /* keeps the first error; a function that returns bool says whether there is still none */

    Fields fields;
    Names names;
    Let *lets; /* one for each of `parsed->lets` */
    Boundaries boundaries;
    GroupKeys group_keys;
    const char **edge_values[SIDE_COUNT]; /* the text for each input field, or NULL; NULL without the option */
    ResultList results;
    CommandSize size;
    Checks checks; /* those that count, until they go into the program */

    Value is_counted; /* true for rows whose values go into a written result; only they can fail a check */
    Value keep;       /* true for the rows that are written */
    Notes notes;
    RecordTrial *record_trials; /* the latest of them; NULL if there is none */
};

/* A planner that has the fields of the job's reader, and adds to the job's program. */
Planner planner_make(Arena *arena, const Request *request, const ParsedExpressions *parsed, const Job *job, Error *err);

/* Counts `named` more fields, and refuses a command that names too many. False after any error. */
bool planner_count_leaves(Planner *planner, size_t named);

/* Refuses a command whose program is too long or too deep. False after any error. */
bool planner_is_within_limits(const Planner *planner, const BuildContext *context);

/* As `reader_sample`. Bad data is left in `problem`, since the run will meet it again. A failure of the system may not
 * happen again, so it also becomes the planner's error. */
ColumnSample *planner_sample(Planner *planner, const bool *awaited, Error *problem);

/* As `planner_sample`, but from a slow pipe it takes only the rows that come within a second. */
ColumnSample *planner_sample_briefly(Planner *planner, const bool *awaited);

/* The context for terms that are computed from `fields`, so that errors name those columns. The list may be empty. */
BuildContext planner_context(Planner *planner, FieldList fields);

/* Makes the term's checks count: the run stops at a row where one fails and `guard` is true. */
void planner_check(Planner *planner, Term term, Value guard);

/* Puts all the checks of `planner_check` in the program. Call it once, after the last of them. */
MUST_CHECK bool planner_apply_checks(Planner *planner);

static inline Value planner_and(Planner *planner, Value a, Value b)
{
    return program_binary(planner->program, OP_AND, a, b);
}

static inline Value planner_or(Planner *planner, Value a, Value b)
{
    return program_binary(planner->program, OP_OR, a, b);
}

static inline Value planner_not(Planner *planner, Value a)
{
    return program_unary(planner->program, OP_NOT, a);
}

/* Whether planning has met no error so far. */
static inline bool planner_ok(const Planner *planner)
{
    return !planner->err->kind;
}
