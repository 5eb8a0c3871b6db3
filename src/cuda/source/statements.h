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
} Generator;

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

/* Defines all the `wanted` values, none of which is a load, in one loop over the rows. Each row starts with the line
 * `first`, which defines the `state` that folds are finished from. Going row by row keeps few states in registers at
 * once. */
void write_row_by_row(Generator *generator, const bool *wanted, const char *first);

/* The statements that have a Scan `renew` one row of a fold's operand. A tuple or a widened number is made again from
 * its parts, since those take fewer registers. */
const char *renewal_of(Generator *generator, Value value);

/* Writes the call that folds the array `value`, whose ArrayFold is `ArrayN`. */
void write_array_fold(Generator *generator, Value value);

/* Writes the stores of all the program's outputs. */
void write_outputs(Generator *generator);

/* Writes the checks that come after the folds, or else the checks that come before them. */
void write_checks(Generator *generator, bool after_fold);
