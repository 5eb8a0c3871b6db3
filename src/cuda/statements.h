/* cuda/statements.h: a program's values as lines of CUDA, for generator.c to put into functions.
 *
 * Value N is `vN[row]` in the source, or `eN` within a loop over the elements of a long array. The lines use `rows`,
 * `launch` and the number of rows, `N`.
 */
#pragma once

#include "cuda/generator.h"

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

/* "I64". */
const char *type_in_source(Generator *generator, ScalarType type);

/* Defines a value that is not an array. */
void write_value(Generator *generator, Value value);

/* The same for all the `wanted` values, which are no loads. Each row starts with the line `first`, which defines the
 * `state` that folds are finished from; in this order, few states need registers at once. */
void write_row_by_row(Generator *generator, const bool *wanted, const char *first);

/* Runs the fold of an array, whose ArrayFold is `ArrayN`. */
void write_array_fold(Generator *generator, Value value);

void write_outputs(Generator *generator);
void write_checks(Generator *generator, bool after_fold);
