/* plan/output/output.h: which columns are written, and how. */
#pragma once

#include "plan/plan.h"
#include "plan/planner.h"

typedef struct {
    const char *name;
    size_t field;

    /* Of a computed field, once it is loaded. */
    Term term;
    uint32_t element, element_count; /* among the fields that the term is of */
} SelectedColumn;

typedef struct {
    SelectedColumn *items;
    size_t count;
} Selection;

static inline bool column_is_computed(const Planner *planner, const SelectedColumn *selected)
{
    return selected->field >= planner->fields.input_count;
}

/* columns.c: applies --as, and brings the results into scope. */
MUST_CHECK bool plan_result_names(Planner *planner);

/* columns.c: applies --replace, --only, --select and --row-number. */
MUST_CHECK bool plan_columns(Planner *planner, Selection *selection);

/* column_values.c: puts the computed choices in the program, in the form that the output's format takes. */
MUST_CHECK bool plan_values(Planner *planner, Selection selection);

/* column_values.c: where a writer finds a choice. */
OutputColumn plan_value_column(Planner *planner, const SelectedColumn *selected);

/* column_types.c: the choices' types, not yet placed. An untyped one takes what its first rows suggest. */
Layout plan_typed_layout(Planner *planner, Selection selection);

/* column_values.c: lets a writer that may fail on a row of `runs` say where that run ends. */
void plan_run_ends(Planner *planner, Job *job);

/* writer.c: has the output's format make the job's writer, for the selected columns. */
MUST_CHECK bool plan_writer(Planner *planner, Selection selection, Job *job);
