/* plan/binder/binding.h: an expression with its names looked up, and its way into the program. */
#pragma once

#include "plan/planner.h"

/* What a field node stands for: one leaf, the leaves of an array or record, or all that its subscripts can pick. */
typedef struct {
    FieldList fields; /* none for `null` */
    size_t *extents;  /* of each computed subscript */
    size_t computed;  /* how many of those there are */
} Reference;

struct Binding {
    const Expression *expression;
    Reference *references; /* by node number */
    FieldList *arrays;     /* the references that go element by element */
    size_t array_count;
    size_t width;      /* of those that have several elements; 0 if none has */
    Value run_start;   /* the planner's, when it was bound */
    bool is_condition; /* it yields its truth */
};

/* binding.c: looks in the planner's scopes as they are now. NULL on failure. */
Binding *bind_expression(Planner *planner, const Expression *expression);

bool binding_is_null(const Binding *binding, const Node *node);

/* Whether the node only passes on untyped cells, at that place among the elements. */
bool binding_is_untyped(const Planner *planner, const Binding *binding, const Node *node, size_t index);

/* compile.c: a nameless field for each of the expression's elements. */
FieldList define_expression(Planner *planner, const Binding *binding);
