/* plan/binder/parsed.h: the options that have a grammar of their own, parsed before the input is opened. */
#pragma once

#include "expression/syntax.h"
#include "plan/request.h"

typedef struct {
    const Expression **items;
    size_t count;
} Expressions;

typedef struct {
    Expressions lets, when, whiles, where;
    NameList let_names;
    const Expression *comparison;
    int op;              /* the meaning of the keyword of --op */
    NameList aggregated; /* the FIELD of each FN:FIELD */
    int *aggregates;     /* the meaning of each FN */
} ParsedExpressions;

MUST_CHECK bool parse_expressions(Arena *arena, const Request *request, ParsedExpressions *parsed, Error *err);

/* The names in the command that can only be columns of the input. They show where its header is. */
NameList input_column_names(Arena *arena, const Request *request, const ParsedExpressions *parsed);
