/* expression/syntax.h: the text of an expression, parsed into a tree. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef enum {
    NODE_CALL, /* of a plain function: see functions.h */

    NODE_NUMBER, /* `text` is plain decimal, also for a duration */
    NODE_TEXT,
    NODE_TRUE,
    NODE_FALSE,
    NODE_FIELD, /* or `null` or `pi`, if no field is called that; the arguments are its subscripts */

    NODE_OR, /* of two or more conditions */
    NODE_AND,
    NODE_NOT,

    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_AT_MOST,
    NODE_GREATER,
    NODE_AT_LEAST,

    NODE_BIT_OR,
    NODE_BIT_XOR,
    NODE_BIT_AND,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_MODULO,
    NODE_POWER,
    NODE_NEGATE,
    NODE_PLUS,

    NODE_ABS,
    NODE_ROUND,
    NODE_FLOOR,
    NODE_CEIL,
    NODE_MIN,
    NODE_MAX,
    NODE_IF,
    NODE_ISNULL,
    NODE_COALESCE,
    NODE_PREV,
    NODE_NEXT,
    NODE_ROW,

    NODE_READ_NUMBER,
    NODE_READ_SECONDS,
    NODE_READ_TIME,

    NODE_AGGREGATE, /* see aggregate_table.h */
    NODE_DELTA,
    NODE_CHANGED,
} NodeKind;

enum { MAX_NESTING = 1000, MAX_ARGUMENTS = 10000, MAX_SUBSCRIPTS = 32 };

typedef struct Expression Expression;
typedef struct Function Function;

typedef struct Node {
    NodeKind kind;
    const char *text; /* a constant's, without its quotes; a field's name up to its first subscript */
    bool is_duration;
    uint8_t step_unit;        /* a duration's StepUnit (kernels/value/zone.h); for months, `text` counts those */
    const Function *function; /* NULL unless the node is a call */
    const char **pieces;      /* what follows each subscript in a field's name: ".x" in pts[k].x */
    const struct Node **args;
    size_t arg_count;
    const Expression *expression;
    const char *at; /* where the node stands in the expression's text */
    size_t number;  /* the node's index in the expression's `nodes` */
    size_t height;  /* of the tree below the node; 0 for a leaf */
} Node;

struct Expression {
    const char *option; /* the option that gave the expression; NULL for an argument */
    const char *text;
    const uint32_t *positions; /* the position in characters of each byte, and of the end */
    const Node **nodes;        /* every node, each after its arguments */
    size_t node_count;
    const Node *root;
};

/* Parses `text` from byte `start` on. A mistake is ERROR_USAGE, with its position. */
MUST_CHECK bool expression_parse(Arena *arena, const char *option, const char *text, size_t start,
                                 const Expression **expression, Error *err);

/* The position of each byte of `text`, and of its end, in characters from 1. Messages give these positions. */
const uint32_t *text_positions(Arena *arena, const char *text);

/* Starts the error's message with the expression, and the position of `at` in it. */
void expression_locate(const Expression *expression, const char *at, Error *err);

static inline bool node_is_comparison(NodeKind kind)
{
    return kind >= NODE_EQUAL && kind <= NODE_AT_LEAST;
}

/* Whether the node is a call that restarts with each run. */
static inline bool node_is_running(NodeKind kind)
{
    return kind == NODE_AGGREGATE || kind == NODE_DELTA || kind == NODE_CHANGED;
}

/* Whether the node is number(), seconds() or time(), which the reader computes from the text of cells. */
static inline bool node_reads_cells(NodeKind kind)
{
    return kind >= NODE_READ_NUMBER && kind <= NODE_READ_TIME;
}

/* Whether a field node is that word, with no backticks or subscripts. */
bool node_is_word(const Node *field, const char *word);

/* Whether the node names `a` or `b`, or a part of one, as in a user's operator. */
bool node_names_operand(const Node *node);

/* Evaluates a constant. False unless the node is made of integers, signs, + - and *, and the value fits. */
bool node_integer(const Node *node, int64_t *value);

/* A field node's whole name. Its computed subscripts take the values of `indices` in turn, or 0 if that is NULL. */
const char *node_field_name(Arena *arena, const Node *field, const size_t *indices);
