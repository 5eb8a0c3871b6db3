/* expression/coverage.h: the rows that an aggregate covers. An aggregate is written once, in terms of `covered_fold`;
 * the coverage in its BuildContext makes it the whole-run, running or rolling form. With no coverage, the folds are the
 * program's own. */
#pragma once

#include "expression/term.h"
#include "program/stage.h"

#define TIME_FALLS "the time falls; sort the input by it, or see -k and --by"

struct Coverage {
    Value restart;     /* unless it is a window: true on the first row of each run */
    Checks checks;     /* of the aggregate's operands */
    bool is_window;    /* else it is the run so far, or all of it */
    bool is_whole_run; /* each row gets what the run so far gives at the run's last row */
    Value lengths;     /* for a window of time: the rows that it has (stage.h); else VALUE_FALSE */
    uint32_t rows;     /* for a window of rows: how many; else 0. Until a run has that many, the result means nothing */
};

/* Folds `value` over the covered rows. `second` is the fold's other operand, or VALUE_TRUE. A window takes none. */
Value covered_fold(const BuildContext *context, FoldKind kind, Value value, Value second);

/* The quantile of an f64 over the covered rows, which must be a window or a whole run; -0 if there are none. */
Value covered_quantile(const BuildContext *context, Value value, F64 fraction);

/* `value` at the first row from this one on where `is_source` is true, or else at the last row of the run. */
Value covered_ahead(const BuildContext *context, Value value, Value is_source);

/* For a window: `value` at the row `distance` back. */
Value covered_pick(const BuildContext *context, Value value, Value distance);

/* For each row, how many rows there have been since `boundary` was true, this one included; `rows` at most, unless that
 * is 0. */
Value lengths_of_rows(const BuildContext *context, Value boundary, uint32_t rows);

/* For each row, how many of the rows since `boundary` was true have a `time` above its `time - span`. */
Value lengths_of_span(const BuildContext *context, Value boundary, Term time, Term span);
