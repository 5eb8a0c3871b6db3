/* plan/planner.h: the state of planning, and the pieces that commands build their programs from. */
#pragma once

#include "plan/plan.h"

/* A value that may be missing. */
typedef struct {
    Value value;
    Value present;
} Term;

#define NO_FIELD SIZE_MAX

/* One column that a command adds. */
typedef struct {
    const char *name;
    size_t family; /* results of one family come from one name in the command, like the elements of an array */
    Term term;
    uint32_t element; /* its place among the term's values */
    ScalarType type;
    uint32_t size;
    size_t field; /* that it is computed from, or NO_FIELD */
    bool is_flag;
} Result;

enum { SEEN_BEFORE = 1, SEEN_AFTER = 2 };

typedef struct {
    Arena *arena;
    const Request *request;
    Reader *reader;
    const Leaf *fields;
    FieldIndex index;
    uint8_t *seen; /* for each field: in which neighbours the program looks at it */
    Program *program;
    CheckMessage *messages;
    size_t message_count;
    Result *results;
    size_t result_count;
    bool results_hidden; /* they are written only if --select names them */
    Value keep;
} Planner;

/* The leaves that `names` stand for, in order. `families`, unless NULL, gets for each the place of its name. */
MUST_CHECK bool planner_find(Planner *planner, NameList names, FieldList *fields, FieldList *families, Error *err);

/* Items that are computed as one array, or a single item. */
typedef struct {
    FieldList *groups; /* each holds places in the list that was grouped */
    size_t count;
} Groups;

/* Groups the places of `fields` where many of them are alike, and so are those of `others` unless that is NULL. It
 * keeps programs short, however wide the record. */
Groups planner_group(Planner *planner, const FieldList *fields, const FieldList *others);

/* The items of `list` at `places`. A list of one stands for itself at every place. */
FieldList planner_pick(Planner *planner, FieldList list, FieldList places);

/* Loads `fields`, which are alike, from the record `shift` rows on. With USE_BITS, a bool is its byte. */
Term planner_load(Planner *planner, FieldList fields, FieldUse use, int64_t shift);

/* Stops the run where `failed` is true. It has one element for each of `fields`. */
void planner_check(Planner *planner, Value failed, FieldList fields, const char *problem);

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

/* Whether records are changed where they lie: --replace from binary to binary. */
static inline bool request_replaces_bytes(const Request *request)
{
    return request->replace && request->from == FORMAT_BINARY && request->to == FORMAT_BINARY;
}

/* runs.c: true where the record `shift` rows on exists and is in the same run of `keys`. */
Value plan_same_run(Planner *planner, FieldList keys, int64_t shift);

/* given.c: the record of --before or --after. */
MUST_CHECK bool plan_given_record(Planner *planner, int side, GivenRecord *given, Error *err);

/* diff.c, flags.c: the commands. */
MUST_CHECK bool plan_diff(Planner *planner, Error *err);
MUST_CHECK bool plan_flags(Planner *planner, Error *err);

/* flags.c: makes the results, which are flags, select rows if --filter or --count asks for that. */
void plan_filter(Planner *planner);
