/* cuda/source/generator.h: writes the CUDA source of a program. It needs no toolkit.
 *
 * The source depends on the layout and the instructions alone. Constants and shifts are arguments, so a user's names
 * and text never enter it, and one compiled kernel serves every threshold and lag. Only a routine's constants are in
 * the source, as their bits, since the compiler makes far better code for `% 1000003` if it knows the divisor.
 */
#pragma once

#include "cuda/source/tiling.h"

/* A program's CUDA source and its arguments. Everything it points to lives in the arena. */
typedef struct {
    const char *source; /* has `run_main`; with boundaries, also `run_boundaries` and the kernels of runs.cuh */
    Tiling main, boundaries;
    U64 *words; /* for Launch */
    size_t word_count;
    U32 *pool; /* for REGION_POOL */
    size_t pool_count;

    /* If the program folds arrays, the source has `run_arrays` too. kernels/device/fold_arrays.cuh explains it. */
    struct {
        size_t strips;       /* of all widths; 0 if no array is folded */
        unsigned threads;    /* in a block, and so rows in a tile */
        size_t tree_bytes;   /* of REGION_CHUNKS, for each tile */
        size_t passed_bytes; /* of REGION_PASSED, for each row */
        bool keeps_folds;    /* `run_main` runs again afterwards */
    } arrays;
} Kernel;

/* The tiles of `run_arrays` for a slice of `count` rows. They cover the row after the last too. */
static inline size_t kernel_array_tiles(const Kernel *kernel, size_t count)
{
    return kernel->arrays.strips ? count / kernel->arrays.threads + 1 : 0;
}

/* Stands between the sources of a job's kernels, which are compiled one by one. */
#define KERNEL_SEPARATOR "\n// ======== The next kernel ========\n\n"

/* routines.c: the source of the kernel that runs a STAGE_RECURRENCE. */
const char *recurrence_source(Arena *arena, const Stage *stage, bool checked);

/* The source of the kernels that run a stage of windows, of quantiles or of a recurrence. */
const char *sequencer_source(Arena *arena, const Stage *stage, bool checked);

/* With `checked`, the kernels check the bounds of every memory access. */
Kernel kernel_generate(Arena *arena, const Program *program, bool checked);

/* Whether a GPU can run the kernel that was generated for `program`. */
bool kernel_fits(const Kernel *kernel, const Program *program);

/* The kernels that parse and print CSV are the same for every program. */
static inline const char *text_kernel_source(bool checked)
{
    return checked ? "#define CHECKED 1\n#include \"kernels/device/csv.cuh\"\n"
                   : "#define CHECKED 0\n#include \"kernels/device/csv.cuh\"\n";
}

/* The consecutive rows that a thread takes in a tile of windows. */
size_t window_thread_rows(const Fold *fold);
