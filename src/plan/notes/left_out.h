/* plan/notes/left_out.h: notes on the columns that `diff` and `scan` pass over when there is no -f. */
#pragma once

#include "batch/reader.h"
#include "plan/command.h"
#include "schema/field_index.h"
#include "schema/name_list.h"

typedef struct {
    const Layout *fields;     /* the input's */
    const ColumnWatch *shown; /* for each of them; NULL if no column was left out */
    FieldList taken;          /* the fields that the command works on */
    bool fills_gaps;          /* the command fills gaps in place, so a column that keeps its gaps is easily missed */
} LeftOut;

/* Has the reader watch the input's columns that are marked in `is_left_out`. */
void plan_left_out(Planner *planner, const bool *is_left_out, FieldList taken, bool fills_gaps);

/* Adds the notes that are due, once the job has run. */
void left_out_add_notes(Arena *arena, const LeftOut *left_out, NameList *notes);
