/* plan/binder/binding.h: an expression with its names looked up, and its way into the program. */
#pragma once

#include "plan/planner.h"

/* What a node stands for. For a field node, that is one field, the fields of an array or record, or all that its
 * subscripts can pick. */
typedef struct {
    FieldList fields; /* none for `null` */
    size_t *extents;  /* how many values each computed subscript can take */
    size_t computed;  /* how many subscripts are computed, not constant */

    /* 1 + an index among the values that the expression is given, if the node is `a`, `b` or the `s` of prev(s). */
    size_t parameter;
    const Node *parent;    /* NULL for the root */
    const Node *enclosing; /* the nearest call above the node that reads other records or cells; or NULL */

    bool is_in_run_aggregate;     /* the node is within the whole-run form of an aggregate, so it speaks of records */
    bool is_key;                  /* the node is a field that `changed` compares as a whole */
    bool has_step;                /* see notes/step_note.h */
    const Boundaries *boundaries; /* for a call that helps to define the boundaries: those that it restarts at */
} Reference;

struct Binding {
    const Expression *expression;
    Reference *references; /* by node number */
    size_t *origins;       /* by node number, as FieldTraits has it */
    FieldList *arrays;     /* the references that are computed element by element */
    size_t array_count;
    size_t width;       /* the length of the arrays that have several elements; 0 if none has */
    bool is_of_runs;    /* the names were looked up among the results of runs */
    bool is_recurrence; /* the expression is of a let that uses its own earlier value */
    bool is_condition;  /* the expression gives its truth, not its value */
};

/* binding.c */

/* Looks up the expression's names in the planner's scopes as they are now. NULL on failure. */
Binding *bind_expression(Planner *planner, const Expression *expression, Explanation explanation);

/* As `bind_expression`, for the let called `name`. If that name finds no field, prev(name) makes it a recurrence. */
Binding *bind_let(Planner *planner, const Expression *expression, const char *name, Explanation explanation);

/* As `bind_expression`, for a user's operator. Its `parameters` hide the fields. */
Binding *bind_operator(Planner *planner, const Expression *expression, NameList parameters);

/* 1 + the index of the node's name among `parameters`; 0 if it is not there. */
size_t parameter_number(Arena *arena, const Node *node, NameList parameters);

/* Whether the node has a value for each run, not for each record. */
static inline bool binding_is_of_runs(const Binding *binding, const Node *node)
{
    return binding->is_of_runs && !binding->references[node->number].is_in_run_aggregate;
}

/* Whether the node is the constant `null`, and not a field of that name. */
bool binding_is_null(const Binding *binding, const Node *node);

/* Whether, for the element at `index`, the node only passes on untyped cells. */
bool binding_is_untyped(const Planner *planner, const Binding *binding, const Node *node, size_t index);

/* compile.c */

/* The term of an operator's expression, with one of `arguments` for each of its parameters. */
Term compile_operator(Planner *planner, const Binding *binding, const Term *arguments, IntegerRule integers);

/* Adds a nameless field for each of the expression's elements. */
FieldList define_expression(Planner *planner, const Binding *binding);

/* As `define_expression`, and calls the fields `name`, or `name[0]` and so on. */
FieldList define_named(Planner *planner, const Binding *binding, const char *name);
