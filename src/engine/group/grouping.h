/* engine/group/grouping.h: a program, restated for rows whose neighbours are those of their own group.
 *
 * Each row is widened to hold its neighbours, so the new program looks at no other row. Sizes are in 64-bit words.
 * A *block* is the words of a record that later rows look back at. For prev(x) + prev(x, 3) + y:
 *
 *     [ block: x ] [ y ] [ block, 1 row back in the group ] [ block, 3 rows back ]       zeros where there is none
 *
 * If the program folds, the rows are also sorted by group. Before each group goes a row that resumes the group's carry
 * (see `resume` in program.h). `runs` becomes an exclusive scan: the row that starts a run has the results of the run
 * before it.
 *
 * The commonest programs look back one row at most. On the CPU, such a program is not restated, and its rows are linked
 * (linked_rows.h), which saves copying and sorting them. Its folds update each group's carry where the store keeps it.
 */
#pragma once

#include "program/backend.h"

#define NO_WORD SIZE_MAX

/* Words of the input's records, in order. */
typedef struct {
    uint32_t *offsets; /* in bytes */
    size_t count;
} WordList;

/* A check of a program that folds, turned into an output of flags. Which check fails first in the input is known only
 * once the rows are back in order. */
typedef struct {
    size_t output;
    bool is_of_run; /* the check is of the run that ends before the flagged row */
} DeferredCheck;

typedef struct {
    Program *program; /* restated for wide rows, or the original if `is_linked` */
    bool is_linked;
    bool may_repeat; /* the job lets a batch list a group many times: no rows are widened, and no stage is on a GPU */
    bool is_staged;  /* the job has passes, so the program does not have the batch's records to itself */
    bool is_for_passes;        /* only the passes need the groups; the program runs as it would without --by */
    size_t stride;             /* of the records that the original program runs on */
    const Program *keys;       /* runs on the input's records; rows with equal outputs make a group */
    Backend *key_backend;      /* runs `keys` on the CPU */
    Backend *boundary_backend; /* flags the wide rows that start a run; NULL unless the program uses run numbers */

    WordList recalled; /* the record's words that start a block: those that later rows look back at */
    WordList own;      /* the record's words that only its own row uses; they follow its block */
    size_t serial;     /* the block's word that holds 1 + the row number, or 0 if there is no such row */
    size_t run;        /* the block's word that holds the run number, or NO_WORD */
    size_t block_words;
    bool *is_span;          /* for each word of a block: it is a Span, whose text must be kept with it */
    size_t resume;          /* the wide row's word for `program->resume`, or NO_WORD if nothing folds */
    size_t first_neighbour; /* the wide row's word where the neighbours' blocks start */
    size_t row_words;
    uint64_t *distances; /* how many rows back each neighbour is, in rising order */
    size_t distance_count;

    DeferredCheck *checks; /* one for each of `program->messages`, if the program folds */
    size_t check_count;
    bool ends_runs; /* a row is written for each run; a wide row whose serial is 0 ends its group's last run */
    /* If `ends_runs`: the carry's byte offset of the i64 row number where the open run started. It may be NO_WORD if
     * each group is one run, since the runs then start in the order of the groups' ids. */
    size_t start_state;
} Grouping;

/* Restates `program` for the groups that `keys` finds. Both must be finished, and `program` may only look back.
 * `run_start` is the fold that yields a run's first row number, or VALUE_FALSE unless the program folds by run. Outputs
 * keep their indexes. `keep` is the output that selects rows, or -1, and may be replaced. */
MUST_CHECK bool grouping_make(Program *program, const Program *keys, Value run_start, bool may_link, const char *isa,
                              int *keep, Grouping *grouping, Error *err);

/* If the grouping ends runs: whether the program's check is of a run, and not of a row. */
static inline bool grouping_checks_runs(const Grouping *grouping, size_t check)
{
    const Program *program = grouping->program;
    return grouping->is_linked ? program->instructions[program->checks[check]].after_fold
                               : grouping->checks[check].is_of_run;
}

/* The farthest that a row looks back in its group. */
static inline uint64_t grouping_reach(const Grouping *grouping)
{
    return grouping->distance_count ? grouping->distances[grouping->distance_count - 1] : 0;
}

/* The wide row's word where the block of the neighbour at `distances[neighbour]` starts. */
static inline size_t neighbour_word(const Grouping *grouping, size_t neighbour)
{
    return grouping->first_neighbour + neighbour * grouping->block_words;
}
