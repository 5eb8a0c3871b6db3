/* plan/binder/parsed.h: the options that have a grammar of their own, parsed before the input is opened. */
#pragma once

#include "expression/syntax.h"
#include "plan/request.h"

typedef struct {
    const Expression **items;
    size_t count;
} Expressions;

typedef struct {
    Expressions lets, when, whiles, where, asserts;
    NameList let_names;           /* one for each of `lets` */
    const Expression *comparison; /* NULL unless the command takes one */
    int op;                       /* the meaning of the keyword of --op */
    Expressions operators;        /* of --op; none if that is a keyword */
    NameList operator_names;      /* one for each of `operators`; none if the one expression has no NAME= */
    NameList aggregated;          /* the FIELD of each FN:FIELD of --agg */
    int *aggregates;              /* the meaning of the keyword FN, for each of `aggregated` */
} ParsedExpressions;

/* Parses the request's expressions, --op and --agg. No name is looked up yet. */
MUST_CHECK bool parse_expressions(Arena *arena, const Request *request, ParsedExpressions *parsed, Error *err);

/* input_names.c: the names in the command that can only be columns of the input. They help to find its header. */
NameList input_column_names(Arena *arena, const Request *request, const ParsedExpressions *parsed);
