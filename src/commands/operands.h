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

/* Loads `fields` for xor. Char fields become one array of all their bytes. */
Term plan_load_bits(Planner *planner, FieldList fields);

/* True where `fields` are neither missing nor NaN. An untyped field may hold any text. */
Value plan_has_value(Planner *planner, const BuildContext *context, FieldList fields);

/* Loads `fields` for an aggregate of one argument, whose result is wanted for `use`. */
AggregateOperands plan_aggregate_operands(Planner *planner, const BuildContext *context, const Aggregate *aggregate,
                                          FieldList fields, FieldUse use);
