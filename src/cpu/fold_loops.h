/* cpu/fold_loops.h: each fold as loops over dense arrays, once for each instruction set. */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

typedef struct Combiner Combiner;

/* A fold's input: `rows` rows of `width` elements, and a state for each element, which the loops advance. */
typedef struct {
    void *states;
    const void *values;
    const void *seconds; /* of `fold_second_type` */
    size_t rows, width;
    const Combiner *combiner; /* only for a user's fold */
} FoldArguments;

typedef struct {
    /* Writes one result for each row. */
    void (*scan)(const FoldArguments *arguments, const BOOL *restarts, bool exclusive, void *out);
    /* For each of `cuts`, the rows that start a run, writes the result of the run that ends before it. If `fresh`, the
     * incoming states are ignored: row 0 starts a run, and must not be among `cuts`. */
    void (*reduce)(const FoldArguments *arguments, bool fresh, const uint32_t *cuts, size_t cut_count, void *out);
    /* Makes the states of `later`, which needs no rows, cover the rows of `earlier` too. */
    void (*combine)(const FoldArguments *later, const void *earlier);
} FoldLoops;

/* In the order of `folds`. */
extern const FoldLoops fold_loops_scalar[], fold_loops_avx2[], fold_loops_avx512[], fold_loops_neon[];
