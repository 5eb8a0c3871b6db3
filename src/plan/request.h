/* plan/request.h: what the user asked for. */
#pragma once

#include "format/csv_reader.h"

typedef enum { PRIMITIVE_NONE, PRIMITIVE_DIFF, PRIMITIVE_FLAGS, PRIMITIVE_COMPARE } Primitive;
typedef enum { DIFF_SUB, DIFF_ADD, DIFF_XOR, DIFF_MIN, DIFF_MAX, DIFF_RATIO, DIFF_PCT } DiffOp;
typedef enum { EDGE_UNSET, EDGE_KEEP, EDGE_EMPTY, EDGE_ZERO, EDGE_DROP } Edge;

#define NO_PRECISION UINT64_MAX

typedef struct {
    Primitive primitive;

    NameList paths; /* at least one */
    Format from;    /* never unset */
    const Layout *schema;
    CsvOptions csv;
    ReadLimits limits;
    const char *before, *after;

    NameList keys;
    NameList fields;
    DiffOp op;
    Edge edge;
    uint64_t lag;
    bool right, wrap, replace;
    bool heads, tails;
    const char *expression;
    bool filter;

    Format to; /* unset: text like the input's */
    bool only, row_number, count, no_header_out;
    NameList select, as;
    uint64_t precision;
    const char *fill;
    const char *schema_out;
} Request;
