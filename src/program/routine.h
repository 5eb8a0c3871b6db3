/* program/routine.h: a small function of single numbers, which a back end calls from within a loop of its own.
 *
 * The planner builds a user's expression in the command's program as usual, with parameters for the values that only
 * the loop will know. It then takes out all that depends on those parameters. For s = max(prev(s) + x * y, 0):
 *
 *     program   x * y                   an *input*, which is computed for all rows at once
 *     routine   max(p0 + p1, 0)         p0 is the parameter for prev(s), and p1 the one for that input
 */
#pragma once

#include "program/checks.h"

enum { FIRST_PARAMETER = VALUE_TRUE + 1 };

struct Routine {
    /* Finished. The parameters come first, from FIRST_PARAMETER on; the rest are constants and operations. The outputs
     * are the results, and may repeat. */
    const Program *program;
    size_t parameter_count; /* those of the inputs included */
    Value *inputs;          /* values of the program that the routine came from; the last parameters stand for them */
    size_t input_count;
};

/* A stand-in for a routine's argument. Those of one number and type are the same value. */
Value program_parameter(Program *program, uint32_t number, ScalarType type);

/* The routine that computes `results` from `parameters`, element by element. NULL if text or an array's index depends
 * on a parameter. */
const Routine *routine_extract(const Program *from, const Value *parameters, size_t parameter_count,
                               const Value *results, size_t result_count);

/* Turns checks into a value, since a routine cannot fail. */
typedef struct {
    Value
        code; /* a u8, or a u32 if that is too small: 0 if no check fails, else `first_code` + the first one's index */
    CheckMessage *messages;
    size_t count;
} FailureCode;

FailureCode failure_code(Program *program, Checks checks, uint32_t first_code);

/* Users' folds. A state is a *tuple* of members, each in the low bytes of a U64 whose other bytes mean nothing. */

enum { MAX_MEMBERS = 11 }; /* the GPU's shared memory holds no larger states for arrays */

/* `combine` takes the members of an earlier state and then those of a later one, and yields the members of both as one.
 */
const Fold *fold_of_routine(Arena *arena, const Routine *combine);

/* Folds the tuples of `members`, and replaces each member by its result. None may be `after_fold`. */
void program_user_fold(Program *program, const Fold *fold, Value *members);

static inline size_t fold_member_count(const Fold *fold)
{
    return fold->state_size / sizeof(U64);
}

static inline ScalarType routine_result_type(const Routine *routine, size_t result)
{
    return program_type(routine->program, routine->program->outputs[result]);
}
