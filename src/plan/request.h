/* plan/request.h: what the user asked for. */
#pragma once

#include "engine/job.h"
#include "formats/csv/reader.h"

typedef enum {
    PRIMITIVE_NONE,
    PRIMITIVE_DIFF,
    PRIMITIVE_FLAGS,
    PRIMITIVE_COMPARE,
    PRIMITIVE_RUNS,
    PRIMITIVE_SCAN,
    PRIMITIVE_EVAL,
} Primitive;

typedef enum { EDGE_UNSET, EDGE_KEEP, EDGE_EMPTY, EDGE_ZERO, EDGE_DROP } Edge;

/* In the order of their planners' tables. The first of DIFF_OPS and of SCAN_OPS is the default. */
#define DIFF_OPS "sub|add|xor|min|max|ratio|pct"
#define SCAN_OPS "add|xor|min|max|last"
#define AGGREGATES "sum|min|max|mean|count|first|last"

enum { MAX_DISTANCE = 1 << 28 }; /* of a neighbour, in records */

#define NO_PRECISION UINT64_MAX

typedef struct Request {
    Primitive primitive;

    NameList zip_names;
    const struct Request *zipped; /* for each of those names: how its file is read, in place of `paths` to `csv` */
    NameList paths;               /* at least one */
    Format from;                  /* unset only under --zip */
    bool is_from_guessed;         /* --from was not given */
    const Layout *schema;
    CsvOptions csv;
    ReadLimits limits;
    const char *before, *after;
    PartRange part_range;
    bool counts_restarts; /* of a scan, and does nothing else */

    NameList lets, when, whiles, where; /* each item is an expression */
    NameList keys, by;
    NameList fields;
    const char *op;
    Edge edge;
    uint64_t lag;
    bool right, wrap, replace, exclusive;
    bool heads, tails, run_id;
    const char *expression;
    bool filter;
    const char *aggregates;
    const char *isa;
    bool stays_on_cpu;       /* whatever the plan is like, if it has groups */
    bool tallies_neighbours; /* `diff -k` counts the records that are in the run of the one beside them */

    Format to; /* unset: text like the input's */
    bool only, row_number, count, no_header_out, spreadsheet;
    NameList select, as;
    uint64_t precision;
    const char *fill;
    const char *schema_out;
} Request;

/* Whether records are changed where they lie: --replace from binary to binary. */
static inline bool request_replaces_bytes(const Request *request)
{
    return request->replace && format_is_binary(request->from) && format_is_binary(request->to);
}

static inline bool request_wraps(const Request *request)
{
    return request->wrap || request_replaces_bytes(request);
}
