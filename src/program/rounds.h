/* program/rounds.h: cuts a program that looks ahead without bound into programs that do not.
 *
 * A *late value* is one that a row gets from a later row, which may be any distance away: a column of STAGE_AHEAD, or
 * under --by anything of a later neighbour. A *round* computes all that it can without the late values that are still
 * to come. The rows then wait for them, and the next round loads them like fields. For x - mean(x):
 *
 *     x              1 2 6 | 4 8
 *     round 0        1 1.5 3 | 4 6      the mean so far
 *     late values    3 3 3 | 6 6        from the last row of each run
 *     round 1       -2 -1 3 | -2 2
 *
 * So each round's records are those of the round before, with more fields after them.
 */
#pragma once

#include "program/stage.h"

/* Elements of one of a round's outputs, which are put side by side in each record. Text becomes a Span. */
typedef struct {
    size_t output;
    ScalarType type;
    uint32_t element, count;
    uint32_t offset; /* in the record */
} AddedField;

/* Late values that a row gets together, from one row of its group. Offsets are in the record. */
typedef struct {
    uint32_t offset, size; /* of the values; the round puts each row's own there */
    uint32_t *spans;       /* the offsets of those that are text */
    size_t span_count;
    /* How many rows on the values come from; they are zeros if there is no such row. With 0, they come from the first
     * row from here on that `is_source`, or else from the last row of the run. */
    uint32_t distance;
    uint32_t is_source, restarts; /* the offsets of two bools, if `distance` is 0 */
    uint32_t status;              /* the offset of a byte for the engine */
} Wait;

/* What a round hands to the next. */
typedef struct {
    Program *program; /* unfinished; it may have stages, but none that looks ahead */
    size_t stride;    /* of the next round's records */
    AddedField *fields;
    size_t field_count;
    Wait *waits;
    size_t wait_count;
    bool has_groups;
    uint32_t group; /* with `has_groups`: the offset of a u32 for the row's group */
} Handover;

typedef struct {
    Handover *items;
    size_t count;
} Handovers;

/* Whether `program`, which need not be complete, may have a late value so far. */
bool rounds_may_be_needed(const Program *program, bool has_groups);

enum { MAX_ROUNDS = 32 };

/* Makes `program`, which is complete but not finished, the last round, and lists those before it. There are none unless
 * it has late values. `stride` is that of the input's records. */
MUST_CHECK bool rounds_make(Program *program, size_t stride, bool has_groups, Handovers *earlier, Error *err);
