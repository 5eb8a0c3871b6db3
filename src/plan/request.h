/* plan/request.h: what the user asked for. */
#pragma once

#include "batch/format.h"
#include "engine/job.h"
#include "plan/command.h"

/* --edge: what `diff` gives a record that has no neighbour. */
typedef enum { EDGE_UNSET, EDGE_KEEP, EDGE_EMPTY, EDGE_ZERO, EDGE_DROP } Edge;

enum { MAX_DISTANCE = 1 << 28 }; /* the farthest neighbour, in records */

#define NO_PRECISION UINT64_MAX

/* What to compute. Most members hold one option as it was written; cli/option_table.c says which. */
typedef struct {
    const Command *kind;
    const char *expression; /* the argument of `compare` */
    const char *before, *after;
    NameList lets, when, whiles, asserts; /* each item is an expression */
    NameList keys, by;
    NameList fields;
    NameList ops;
    const char *aggregates;
    Edge edge;
    uint64_t lag;
    bool right, wrap, replace, exclusive;
    bool heads, tails, run_id, filter;
} CommandRequest;

/* What to write, and how. */
typedef struct {
    const char *path;     /* -o; NULL for standard output */
    const Format *format; /* --to; never NULL once resolved */
    NameList where;       /* each item is an expression */
    NameList select, as;
    bool only, row_number, count, no_header, spreadsheet;
    uint64_t precision; /* or NO_PRECISION */
    const char *fill;
    const char *schema_path; /* --schema-out */
} OutputRequest;

/* What the planner must know of the run that will use its plan. */
typedef struct {
    PartRange part_range;
    bool counts_restarts; /* the plan keeps the rows where a scan restarts, and writes nothing */
    bool stays_on_cpu;    /* under --by, the plan will not run on a GPU */
    bool may_suggest_by;  /* `diff -k` checks whether its keys look interleaved */
    const char *isa;      /* --isa; NULL for the best */
} PlanSettings;

typedef struct {
    InputRequest input;
    CommandRequest command;
    OutputRequest output;
    PlanSettings settings;
} Request;

/* Whether records are changed where they lie: --replace from binary to binary. */
static inline bool request_replaces_bytes(const Request *request)
{
    return request->command.replace && format_is_binary(request->input.format) &&
           format_is_binary(request->output.format);
}

/* Whether integer results keep their field's type, and wrap around. */
static inline bool request_wraps(const Request *request)
{
    return request->command.wrap || request_replaces_bytes(request);
}
