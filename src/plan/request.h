/* plan/request.h: what the user asked for. */
#pragma once

#include "engine/job.h"
#include "formats/csv/reader.h"
#include "plan/command.h"

typedef enum { EDGE_UNSET, EDGE_KEEP, EDGE_EMPTY, EDGE_ZERO, EDGE_DROP } Edge;

enum { MAX_DISTANCE = 1 << 28 }; /* of a neighbour, in records */

#define NO_PRECISION UINT64_MAX

#define NO_HEADER_BYTES UINT64_MAX

/* What to read, and how. */
typedef struct InputRequest {
    NameList paths;         /* at least one once resolved; none under --zip */
    Format format;          /* --from; once resolved, unset only under --zip */
    bool is_format_guessed; /* --from was not given */

    const char *schema_name; /* -s */
    const char *types;       /* -t */
    bool packed;
    uint64_t header_bytes; /* or NO_HEADER_BYTES */
    const Layout *schema;  /* loaded from -s or -t; NULL without them */

    CsvOptions csv;
    ReadLimits limits;

    NameList zip_names;
    struct InputRequest *zipped; /* one for each of `zip_names` */
    bool is_zip_input;           /* this request is in another's `zipped` */
} InputRequest;

/* What to compute. Each member holds the option of its name. */
typedef struct {
    const Command *kind;
    const char *expression; /* the argument of `compare` */
    const char *before, *after;
    NameList lets, when, whiles; /* each item is an expression */
    NameList keys, by;
    NameList fields;
    const char *op;
    const char *aggregates;
    Edge edge;
    uint64_t lag;
    bool right, wrap, replace, exclusive;
    bool heads, tails, run_id, filter;
} CommandRequest;

/* What to write, and how. */
typedef struct {
    const char *path; /* -o; NULL for standard output */
    Format format;    /* --to; unset for text like the input's */
    NameList where;   /* each item is an expression */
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

static inline bool request_wraps(const Request *request)
{
    return request->command.wrap || request_replaces_bytes(request);
}
