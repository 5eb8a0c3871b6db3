/* kernels/device/launch.h: what the host hands a kernel, and what it gets back. */
#pragma once

#include "kernels/value/values.h"

/* A range of device memory. A checked kernel reports any access outside it. */
typedef struct {
#ifdef __CUDACC__
    U8 *base;
#else
    U64 base;
#endif
    U64 size;
} Region;

enum {
    REGION_RECORDS, /* 16-byte aligned */
    REGION_TEXT,
    REGION_POOL,        /* the program's own data: tables of offsets, and constants */
    REGION_RESULTS,     /* the outputs one after another, each of `pitch` rows */
    REGION_RUNS,        /* U32 for each record: boundaries so far within its block of RUN_BLOCK */
    REGION_RUN_BASES,   /* U32 for each block of RUN_BLOCK records: boundaries before the block */
    REGION_CARRY_IN,    /* the folds' states before the slice's rows */
    REGION_CARRY_OUT,   /* the folds' states after the slice's rows */
    REGION_CARRY_TEXT,  /* the text that the states of REGION_CARRY_IN point into */
    REGION_PREFIX_TREE, /* see prefix.cuh */
    REGION_CHUNKS,      /* states for stretches of rows: the trees of fold_arrays.cuh and window.cuh */
    REGION_PASSED,      /* columns of `pitch` rows, which the kernels of fold_arrays.cuh pass to one another */
    REGION_STEPS,       /* CellSteps; the regions from here to REGION_SUMMARY are for csv.cuh */
    REGION_NULLS,       /* the --null texts and numbers, as null_set.h has them */
    REGION_TILE_COUNTS, /* a RowCounts or a PrintCounts for each tile */
    REGION_STARTS,      /* U32 for each row: where it starts in the text */
    REGION_LINES,       /* U32 for each row: the line ends before it */
    REGION_PARSED,      /* the rows' records, with no halo */
    REGION_COLUMNS,     /* PrintedColumns */
    REGION_LENGTHS,     /* a PrintedRow for each row */
    REGION_PRINTED,     /* the text of the printed rows */
    REGION_SUMMARY,     /* a TextSummary */
    REGION_STATUS,      /* a Status */
    REGION_COUNT,
    REGION_TILE = REGION_COUNT, /* shared memory; named only in reports */
};

enum { LAUNCH_WORDS = 384, RUN_BLOCK = 1024, PITCH_ALIGN = 16 };
enum { TREE_LEVELS = 5 };

/* The first columns of REGION_PASSED, as bytes for each row before them: a BOOL that is set at a restart, and a U32
 * that is the carry to resume, or by run the row in the outputs. The program's own columns follow. */
enum { PASSED_RESTART = 0, PASSED_NUMBER = 1, PASSED_OTHERS = 5 };

/* The entries on all levels of prefix.cuh's tree. Each level has a 32nd of the entries of the one below, and starts at
 * a multiple of 32. */
PORTABLE U32 prefix_tree_entries(U32 tiles)
{
    return (tiles + tiles / 16 + 64 * TREE_LEVELS + 31) / 32 * 32;
}

/* The argument of a kernel. It computes all `total` records, the halo included, so that tiles start on aligned
 * addresses. */
typedef struct {
    Region regions[REGION_COUNT];
    I64 total;
    I64 pitch;                     /* rows allocated for each output: above `total`, and a multiple of PITCH_ALIGN */
    I64 first, count;              /* the slice's own records; checks on the halo are ignored */
    I64 row_of_zero;               /* the row number in the input of record 0 */
    I64 reach_before, reach_after; /* of the program */
    I64 carry_size;                /* in bytes */
    I64 last_carry;                /* the highest index in the carry regions; above 0 only if rows resume groups */
    U32 ends_input;
    U32 awaits_arrays;       /* `run_main` stops at the folds, and will run again after `run_arrays` */
    U64 words[LAUNCH_WORDS]; /* constants and shifts, so that they need no new kernel */
} Launch;

/* What a kernel reports. `fault` and `violation` start as all ones, and atomicMin keeps the least of each. */
typedef struct {
    U64 fault;     /* the first failed check: its moment (see below), check and element, from the top bits down */
    U64 violation; /* an access out of bounds: the region in the top byte, then the offset */
    U64 runs;      /* how many runs ended */
} Status;

/* A moment puts the failures of rows and of runs in one order: 2n + 1 is the slice's row n, and 2n is the end of the
 * run before row n. */
enum { FAULT_MOMENT_SHIFT = 32, FAULT_CHECK_SHIFT = 18, VIOLATION_REGION_SHIFT = 56 };
enum { MAX_CHECKS = 1 << (FAULT_MOMENT_SHIFT - FAULT_CHECK_SHIFT) };
