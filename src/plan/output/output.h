/* plan/output/output.h: which columns are written, and how. */
#pragma once

#include "plan/plan.h"
#include "plan/planner.h"

/* One column of the output. */
typedef struct {
    const char *name;
    size_t field;

    FieldUse
        use; /* how an untyped field is read, unless it stays a cell; USE_NUMBER but for charts and columnar output */
    Leaf inferred; /* for columnar output: the type of an untyped field */

    Term term;              /* of a computed field, once it is loaded; other columns may share it */
    uint32_t element;       /* this column's index among the term's elements */
    uint32_t element_count; /* how many columns share the term */
} SelectedColumn;

typedef struct {
    SelectedColumn *items;
    size_t count;
} Selection;

/* What kinds of value a NUMBER or text is computed from. */
typedef struct {
    bool has_value, has_fraction, has_text, has_time;
    TypeEvidence evidence;
    bool has_own_cell, has_other_cell; /* cells with and without the trait `is_own_cell` */
    bool has_bytes;                    /* a column of bytes, which need not be UTF-8 */
    bool has_decimal;                  /* a column of decimals */
    int scale;                         /* the most decimals that those and the constants have */
    bool may_rescale;                  /* some column or step may bring more decimals than that */
} Contents;

/* Whether the column is a let or a result, and not a field of the input. */
static inline bool column_is_computed(const Planner *planner, const SelectedColumn *selected)
{
    return selected->field >= planner->fields.input_count;
}

/* columns.c: applies --as, and brings the results into scope. */
MUST_CHECK bool plan_result_names(Planner *planner);

/* columns.c: applies --replace, --only, --select and --row-number. */
MUST_CHECK bool plan_columns(Planner *planner, Selection *selection);

/* column_values.c: puts the computed columns in the program, in the form that the output's format takes. */
MUST_CHECK bool plan_values(Planner *planner, Selection selection);

/* column_values.c: whether the field holds cells that have the trait `is_own_cell`, and no others. */
bool plan_has_own_cells(Planner *planner, size_t field);

/* column_values.c: where a writer finds the column's values. `reader` gives the slot of a field of the input. */
OutputColumn plan_value_column(Planner *planner, Reader *reader, const SelectedColumn *selected);

/* column_types.c: the columns' types, with no offsets yet. An untyped column takes the type that its first rows
 * suggest. */
Layout plan_typed_layout(Planner *planner, Selection selection);

/* column_types.c: for each of the plan's fields, whether it is one of `untyped` that binary output would make an f64.
 */
bool *plan_find_fractions(Planner *planner, FieldList untyped);

/* column_types.c: what the first rows show of an untyped field, or of the columns that it is taken from. */
ColumnSample plan_sample_of(Planner *planner, size_t field, const ColumnSample *samples);

/* column_types.c: `plan_contents` of a computed field that is untyped. */
Contents plan_cell_contents(Planner *planner, size_t field, const ColumnSample *samples);

/* column_types.c: follows a computed NUMBER or text back to the input, through the steps that keep it one. `samples`
 * may be NULL. */
Contents plan_contents(Planner *planner, const SelectedColumn *selected, const ColumnSample *samples);

/* columnar_types.c: gives each untyped column the type that its first rows show. */
void plan_infer_columns(Planner *planner, Selection selection);

/* columnar_types.c: as `plan_typed_layout`, for columnar output. A leaf that has `stored` has that type. */
Layout plan_columnar_layout(Planner *planner, Selection selection);

/* only_numbers.c: leaves out the columns of text, and has untyped times read as times. */
void plan_only_numbers(Planner *planner, Selection *selection);

/* column_values.c: lets a writer that may fail on a row of `runs` say where that run ends. */
void plan_run_ends(Planner *planner, Job *job);

/* writer.c: has the output's format make the job's writer, for the selected columns. */
MUST_CHECK bool plan_writer(Planner *planner, Selection selection, Job *job);
