/* plan/binder/compiler.h: what the files that turn a tree into terms share. */
#pragma once

#include "plan/binder/binding.h"

/* Compiles the elements of an expression at `indexes`, which are of one kind. */
typedef struct {
    Planner *planner;
    const Binding *binding;
    FieldList indexes;
    const Term *(*compiled)[USE_COUNT]; /* the terms built so far, by node number and use */
} Compiler;

/* compile.c: the node's term. `use` says how to read it if it is an untyped cell. */
Term compile_node(Compiler *compiler, const Node *node, FieldUse use);

/* running.c: the term of an aggregate, `delta` or `changed`. */
Term compile_running(Compiler *compiler, const Node *node, FieldUse use);

/* running.c: the term as one that can be shifted or folded, even if it is a result that the command accumulates. */
Term plan_staged(Planner *planner, const BuildContext *context, Term term);
