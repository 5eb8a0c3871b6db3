/* plan/binder/compiler.h: what the files that turn a tree into terms share. */
#pragma once

#include "plan/binder/binding.h"

/* Compiles the elements of an expression at `indexes`, which are of one kind. */
typedef struct {
    Planner *planner;
    const Binding *binding;
    FieldList indexes;
    const Term *(*compiled)[USE_COUNT]; /* the terms built so far, by node number and use */
    const Term *parameters;             /* an operator's `a` and `b`, or a recurrence's value before */
    IntegerRule integers;

} Compiler;

/* compile.c: the node's term. `use` says how to read it if it is an untyped cell. */
Term compile_node(Compiler *compiler, const Node *node, FieldUse use);

/* running.c: the term of an aggregate, `delta` or `changed`; with a `node` of NULL, that of the whole recurrence. */
Term compile_running(Compiler *compiler, const Node *node, FieldUse use);

/* recurrence.c: the term of an expression that `is_recurrence`. */
Term compile_recurrence(Compiler *compiler);

/* running.c: the term as one that can be shifted or folded, even if it is a result that the command accumulates. */
Term plan_staged(Planner *planner, const BuildContext *context, Term term);
