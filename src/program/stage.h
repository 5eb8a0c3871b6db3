/* program/stage.h: values that must be computed for a range of rows before the program can go on.
 *
 * A *stage* takes values of the program and yields *columns*. To the program a column is like a field: it can be read
 * at any neighbour, folded, or fed to another stage. For prev(cummax(x)) + 1:
 *
 *     stage     fold max (load x), restarting with each run
 *     program   add (the stage's column, one row back) 1
 *
 * Back ends never see a column: program/passes.h turns each into a load.
 */
#pragma once

#include "program/checks.h"

enum { MAX_WINDOW_ROWS = 100000000 };

/* Every kind but STAGE_PROGRAM and STAGE_AHEAD is run by a Sequencer (program/sequencer.h). A *length* is a u32 that
 * says how many of its group's latest rows are in a row's window. It is at least 1, and at most 1 more than the length
 * before it. */
typedef enum {
    STAGE_PROGRAM,  /* (value): the value itself, with any folds in it restarting at the stage's `restart` */
    STAGE_LENGTHS,  /* () or (time, bound), and then perhaps (restart): the lengths; see `rows` */
    STAGE_WINDOW,   /* (value) or (value, length): the stage's `fold` over each window */
    STAGE_QUANTILE, /* (f64) or (f64, length): the quantile of each window, ignoring NaN */
    STAGE_PICK, /* (value, distance) or (value, distance, length): the value from `distance` rows back in the window */
    /* (the inputs of the Routine in `details`): its leading parameters are the columns of the row before, and its
     * results are the row's own columns and then a FailureCode that counts the `failures` from 1 */
    STAGE_RECURRENCE,
    /* (value, is_source): the value at the first row from this one on where the flag is true, or else at the last row
     * before a `restart`. It never becomes a pass: program/rounds.h cuts the program there. */
    STAGE_AHEAD,
    STAGE_KIND_COUNT,
} StageKind;

/* The columns of STAGE_RECURRENCE. The last is there only if a value may be either a time or a number. */
enum { RECURRENCE_VALUE, RECURRENCE_PRESENT, RECURRENCE_IS_TIME, RECURRENCE_COLUMNS };

/* Indexes in the `failures` of STAGE_LENGTHS. */
enum { FAILURE_TOO_LONG, FAILURE_TIME_FALLS };

struct Stage {
    StageKind kind;
    const Value *inputs;
    size_t input_count;
    const ScalarType *types; /* one for each column */
    size_t column_count;
    Checks checks;                /* of the inputs; they count on every row, if a column of the stage is used at all */
    const CheckMessage *failures; /* the ways in which a Sequencer can fail */

    Value restart;    /* STAGE_PROGRAM and STAGE_AHEAD: as the member of Program */
    Folding folding;  /* STAGE_PROGRAM: inclusive or exclusive */
    const Fold *fold; /* STAGE_WINDOW */
    /* The most rows in a window. A stage that is given no lengths takes that many, and its results mean nothing until a
     * group has that many. For STAGE_LENGTHS, 0 means all the rows since the restart, or those of them whose time is
     * above the row's bound. */
    uint32_t rows;
    F64 fraction;        /* STAGE_QUANTILE: from 0 to 1 */
    bool is_of_runs;     /* STAGE_QUANTILE: a row's result is not needed if the next row's length is above 1 */
    const void *details; /* whatever else a kind needs; stages whose `details` are at different addresses differ */

    /* STAGE_RECURRENCE, for the planner: each column as the program would compute it, from parameters. */
    const Value *formulas;
    /* STAGE_RECURRENCE: the index of a flag, where the row before makes no difference; `input_count` if there is none.
     */
    size_t restart_input;

    /* Set by `program_stage`. */
    uint32_t width;                /* of each input and column; a Sequencer takes the elements one by one */
    const ScalarType *input_types; /* one for each input */
    Value first;                   /* column 0; the other columns follow it */
    Value *needs;                  /* all the values that the stage needs: inputs, restart and checks */
    size_t need_count;
};

/* Adds the stage, unless the program has an equal one, and returns its column 0. The arrays are copied. Only
 * STAGE_PROGRAM may have an input that is `after_fold`. */
Value program_stage(Program *program, Stage stage);

/* The column of a STAGE_PROGRAM. A value that needs no stage to be a column is returned as it is. */
Value program_column(Program *program, Value value, Value restart, Folding folding, Checks checks);

/* One word for the kind. */
const char *stage_kind_name(StageKind kind);

/* Whether two stages compute the same. NULL equals only NULL. */
bool stages_are_equal(const Stage *a, const Stage *b);

/* Whether the value is computed from a column. */
static inline bool program_is_staged(const Program *program, Value value)
{
    return program->instructions[value].level > 0;
}
