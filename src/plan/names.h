/* plan/names.h: finds fields by name. */
#pragma once

#include "plan/command.h"
#include "plan/request.h"
#include "schema/field_index.h"

/* Fields that can be found by name. */
typedef struct {
    Leaf *leaves;   /* only their names are set */
    size_t *fields; /* the field that each leaf names */
    size_t count;
    FieldIndex index; /* brought up to date by the next search */
} Scope;

/* A later scope hides the names of an earlier one. */
enum { SCOPE_INPUT, SCOPE_LETS, SCOPE_RESULTS, SCOPE_COUNT };

/* What the names in an expression mean at this point of planning. */
typedef struct Names {
    Scope scopes[SCOPE_COUNT];
    bool are_of_runs;         /* the fields in scope have a value for each run, not for each record */
    Value run_start;          /* if so, the number of the run's first row, which `row()` gives */
    struct Names *of_records; /* if so, what names mean within an aggregate */
} Names;

/* How much an error says about a name that is not found. */
typedef enum {
    EXPLAIN_FULLY,   /* lists the names there are, which takes a pass over all the fields */
    EXPLAIN_BRIEFLY, /* for an error that is unlikely to be shown */
} Explanation;

void scope_add(Arena *arena, Scope *scope, const char *name, size_t field);

/* As `field_find`, looking in the last of `scopes` first. */
FieldMatch scopes_find(Arena *arena, Scope *scopes, size_t count, const char *name, FieldList *found);

/* As `field_explain`, among the names of all `scopes`. */
bool scopes_explain(Arena *arena, const Scope *scopes, size_t count, const char *name, FieldMatch match, Error *err);

/* Appends the fields that `name` stands for: one, or all those of an array or a nested record. */
MUST_CHECK bool planner_find_name(Planner *planner, const char *name, Explanation explanation, FieldList *fields);

/* Appends the fields of each name in turn. `families`, unless NULL, gets for each field the index of its name. */
MUST_CHECK bool planner_find(Planner *planner, NameList names, FieldList *fields, FieldList *families);

/* `name` has found the fields from `first` on. If those are lets that were each named as a member of it, such as v[1]
 * or pos.x, makes them the input's whole array or record, with the lets in their places. */
void planner_add_siblings(Planner *planner, const char *name, FieldList *fields, size_t first);

/* Words that tell the user to give the input's `fields` a type, such as "use -t city:string". */
const char *advice_to_declare(Planner *planner, FieldList fields, const char *type);

/* Has `advice` end the error for a cell of the input's `field` that is neither a number nor a time. */
void planner_advise_on_text(Planner *planner, size_t field, const char *advice);

/* Has the error for a cell of text, in one of these untyped fields of the input, say how to order them as text. */
void advise_text_order(Planner *planner, FieldList fields);

/* From now on expressions are about runs, so the input's fields and the lets so far go out of scope. */
void names_switch_to_runs(Arena *arena, Names *names, Value run_start);
