/* plan/output/results.h: the columns that a command adds. */
#pragma once

#include "plan/fields.h"

typedef struct {
    size_t field;
    size_t family;    /* results of one family come from one name in the command, like the elements of an array */
    bool is_optional; /* the result is written only if --select names it */
} Result;

typedef struct {
    Result *items;
    size_t count;
    size_t key_count; /* how many leading results repeat the keys of a run; --only drops them and --as skips them */
    size_t row_field; /* the field of --row-number, or NO_FIELD */
} ResultList;

/* Makes results of `fields`, which have their names. They are all of one family. */
void planner_add_family(Planner *planner, FieldList fields, size_t family);

/* Makes a result of `field`. It is named as `source`, plus `suffix` unless that is NULL. */
void planner_name_result(Planner *planner, size_t field, size_t source, const char *suffix, size_t family);

/* Defines a result for each of the definition's sources. It is named as its source, plus `suffix` unless that is NULL.
 * `families` gives each result's family; if it is NULL or empty, each result is a family of its own. */
void planner_add_results(Planner *planner, Definition definition, const char *suffix, const FieldList *families);

/* Adds a result that is just `value`. */
void planner_add_result(Planner *planner, const char *name, Value value);
