/* cuda/source/statements.h: a program's values as lines of CUDA, for generator.c to put into functions.
 *
 * Value N is `vN[row]` in the source, or `eN` within a loop over the elements of a long array. The lines use `rows`,
 * `launch` and the number of rows, `N`.
 */
#pragma once

#include "cuda/source/generator.h"

typedef struct {
    Arena *arena;
    Kernel kernel;
    const char **lines;
    size_t line_count;
    const Program *program;
    Tiling tiling;
    size_t *tables; /* for each array load or constant: 1 + where its offsets or values are in the pool, or 0 */
    /* If the program folds arrays; else NULL. */
    bool *is_of_strips; /* for each value: `run_arrays` computes it, and `run_main` does not */
    size_t *passed[2];  /* for each value: its column in REGION_PASSED before the folds, and after them; or 0 */
} Generator;

#define FOR_EACH_FOLD_OF(program, value)                                                                               \
    for (const Value *value = (program)->folds; value < (program)->folds + (program)->fold_count; value++)

static inline bool is_array(const Generator *generator, Value value)
{
    return generator->program->instructions[value].width > 1;
}

/* Whether the instruction is a function of its arguments, element by element. */
static inline bool is_call(const Instruction *instruction)
{
    InstructionKind kind = instruction->kind;
    return kind == INSTRUCTION_APPLY || kind == INSTRUCTION_TUPLE || kind == INSTRUCTION_MEMBER;
}

#define FORMAT(...) arena_printf(generator->arena, __VA_ARGS__)
#define LINE(...) add_line(generator, FORMAT(__VA_ARGS__))

void add_line(Generator *generator, const char *line);

/* The name of a type in CUDA source, such as "I64". */
const char *type_in_source(Generator *generator, ScalarType type);

/* The type of a value, or of one of its elements, in CUDA source. */
const char *value_type(Generator *generator, Value value);

/* The name of the type that has the `lift`, `combine` and `finish` of the fold `value`. */
const char *fold_name(Generator *generator, Value value);

/* routines.c: defines the type that `fold_name` gives for the user's fold `value`. */
void write_user_fold(Generator *generator, Value value);

/* Whether the program, or a routine in it, needs kernels/value/math_operations.h. */
bool uses_math(const Program *program);

/* The source from all the lines so far. */
const char *combined_lines(const Generator *generator);

/* Defines a value that is not an array. */
void write_value(Generator *generator, Value value);

/* Defines all the `wanted` values in one loop over the rows; loads only if there is one row. Each row starts with the
 * line `first`, which defines the `state` that folds are finished from. Going row by row keeps few states in registers
 * at once. */
void write_row_by_row(Generator *generator, const bool *wanted, const char *first);

/* The statements that have a Scan `renew` one row of a fold's operand. A tuple or a widened number is made again from
 * its parts, since those take fewer registers. */
const char *renewal_of(Generator *generator, Value value);

/* Flags each of the arrays `values`, and all that they are computed from element by element. */
bool *find_elements(const Generator *generator, const Value *values, size_t count);

/* The expression for one `element` of the array `value` at `row`. A SPREAD must be of a constant. */
const char *element_of(Generator *generator, Value value);

/* The name of the program's Folding in CUDA source. */
const char *folding_name(const Program *program);

/* arrays.c: decides what `run_arrays` computes, and what is passed to it. Call it before writing `run_main`. */
void plan_array_folds(Generator *generator);

/* arrays.c: writes the statements of `run_main` that pass values on, from before the folds or else from after them. */
void write_passing_on(Generator *generator, bool after_fold);

/* arrays.c: writes the kernel `run_arrays`. */
void write_array_kernel(Generator *generator);

/* Starts the kernel `name`, whose __launch_bounds__ are `bounds`. */
void begin_kernel(Generator *generator, const char *name, const char *bounds);

/* Writes `State`, with a member `sN` for each fold of `width` elements, and the functions that combine and carry it. */
void write_fold_state(Generator *generator, uint32_t width);

/* Writes the stores of all the program's outputs. */
void write_outputs(Generator *generator);

/* Writes the checks that come after the folds, or else the checks that come before them. */
void write_checks(Generator *generator, bool after_fold);
