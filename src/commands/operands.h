/* commands/operands.h: the fields that `diff`, `scan` and `runs` compute on. */
#pragma once

#include "expression/aggregate_table.h"
#include "plan/planner.h"

/* What a command does with a field of text. */
typedef enum {
    TEXT_REFUSED,
    TEXT_AS_BYTES, /* taken only from binary input to binary output */
    TEXT_TAKEN,
} TextRule;

/* Finds the fields of -f or, without it, all the numbers but the keys. `families` is as for `planner_find`. */
MUST_CHECK bool plan_operands(Planner *planner, TextRule text_rule, FieldList *fields, FieldList *families);

/* Refuses fields that the command cannot compute on. `plan_operands` does this too. */
MUST_CHECK bool check_operands(Planner *planner, TextRule text_rule, FieldList fields);

/* For `scan`: gives the row of --before its totals as constants of 64 bits, if `fields` are declared ones of the input.
 * A total may have outgrown its field's type, so the record cannot always hold it. */
Term plan_initial_totals(Planner *planner, const BuildContext *context, FieldList fields, Term term);

/* Loads `fields` for xor. Char fields become one array of all their bytes. */
Term plan_load_bits(Planner *planner, FieldList fields);

/* True where `fields` are neither missing nor NaN. An untyped field may hold any text. */
Value plan_has_value(Planner *planner, const BuildContext *context, FieldList fields);

/* Loads `fields` for an aggregate of one argument, whose result is wanted for `use`. */
AggregateOperands plan_aggregate_operands(Planner *planner, const BuildContext *context, const Aggregate *aggregate,
                                          FieldList fields, FieldUse use);
