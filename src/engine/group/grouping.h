/* engine/group/grouping.h: a program, restated for rows whose neighbours are those of their own group.
 *
 * Each row is widened to hold its neighbours, so the new program looks at no other row. All is counted in 64-bit words.
 * A *block* is the words of a record that later rows look back at. For prev(x) + prev(x, 3) + y:
 *
 *     [ block: x ] [ y ] [ block, 1 row back in the group ] [ block, 3 rows back ]       zeros where there is none
 *
 * If it folds, the rows are also put in order of group, each after a row that resumes its states (program.h). A run's
 * results are then those of the row that starts the next, in an exclusive scan.
 *
 * The commonest programs look back one row and fold nothing. For the CPU, those stay as they are, and their rows are
 * linked instead (linked_rows.h), which saves copying them.
 */
#pragma once

#include "program/backend.h"

#define NO_WORD SIZE_MAX

/* Words of the input's records, in order. */
typedef struct {
    uint32_t *offsets; /* in bytes */
    size_t count;
} WordList;

/* A check of a program that folds. The first to fail in the input is known only once the rows are back in order. */
typedef struct {
    size_t output;
    bool is_of_run; /* that ends before the row */
} DeferredCheck;

typedef struct {
    Program *program;
    bool is_linked;
    const Program *keys; /* of the input's records: equal outputs make a group */
    Backend *key_backend;
    Backend *boundary_backend; /* NULL unless the program asks for run numbers; its one output starts a run */

    /* A block has `recalled`, then the serial: 1 + the row's place in the input; then its run's number, if asked. */
    WordList recalled, own;
    size_t serial, run, block_words;
    bool *is_span; /* for each word of a block */
    size_t resume; /* the word for `program->resume`, or NO_WORD if nothing folds */
    size_t first_neighbour, row_words;
    uint64_t *distances; /* of the neighbours, rising */
    size_t distance_count;

    DeferredCheck *checks; /* beside `program->messages` */
    size_t check_count;
    bool ends_runs;     /* a row is written for each run; one with no serial ends its group's last */
    size_t start_state; /* then: where in the carry the run's first row is, as an i64 */
} Grouping;

/* Both programs are finished, and `program` looks only back. `run_start` is the fold of a run's first row, or
 * VALUE_FALSE unless it folds by run. The outputs keep their places; `keep` is the one that selects rows, or -1, and
 * may be replaced. */
MUST_CHECK bool grouping_make(Program *program, const Program *keys, Value run_start, bool may_link, const char *isa,
                              int *keep, Grouping *grouping, Error *err);

/* The most rows that a group's next may look back. */
static inline uint64_t grouping_reach(const Grouping *grouping)
{
    return grouping->distance_count ? grouping->distances[grouping->distance_count - 1] : 0;
}

/* The first word of the block at that place in `distances`. */
static inline size_t neighbour_word(const Grouping *grouping, size_t neighbour)
{
    return grouping->first_neighbour + neighbour * grouping->block_words;
}
