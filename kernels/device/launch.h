/* kernels/device/launch.h: what the host hands a kernel, and what it gets back. */
#pragma once

#include "kernels/value/values.h"

/* Device memory, with the bounds that a checked kernel holds every access to. */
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
    REGION_POOL,      /* what the program brings: tables of offsets, and text constants */
    REGION_RESULTS,   /* the outputs one after another, each of `pitch` rows */
    REGION_RUNS,      /* U32 for each record: boundaries so far within its block of RUN_BLOCK */
    REGION_RUN_BASES, /* U32 for each of those blocks: boundaries before it */
    REGION_CARRY_IN,  /* the carry: the folds' states before the slice's rows */
    REGION_CARRY_OUT, /* and after them */
    REGION_CARRY_TEXT,
    REGION_PREFIX_TREE, /* see prefix.cuh */
    REGION_CHUNKS,      /* these two are for fold_arrays.cuh */
    REGION_FOLDED,
    REGION_STEPS,   /* from here on they are for csv.cuh: CellSteps */
    REGION_NULLS,   /* the --null texts, each with a NUL */
    REGION_TALLIES, /* one for each tile */
    REGION_STARTS,  /* U32 for each row: where it starts in the text */
    REGION_LINES,   /* U32 for each row: the line ends before it */
    REGION_PARSED,  /* the rows' records, with no halo */
    REGION_COLUMNS, /* PrintedColumns */
    REGION_LENGTHS, /* a PrintedRow for each row */
    REGION_PRINTED,
    REGION_SUMMARY,
    REGION_STATUS,
    REGION_COUNT,
    REGION_TILE = REGION_COUNT, /* shared memory; named only in reports */
};

enum { LAUNCH_WORDS = 384, RUN_BLOCK = 1024, PITCH_ALIGN = 16 };
enum { TREE_LEVELS = 5, CHUNK_ROWS = 32, COMBINE_THREADS = 512, COMBINE_THREAD_BYTES = 48 };

/* Enough for all levels, each with a 32nd of the entries of the one below, and with room to align them to 32. */
PORTABLE U32 prefix_tree_entries(U32 tiles)
{
    return (tiles + tiles / 16 + 64 * TREE_LEVELS + 31) / 32 * 32;
}

/* A kernel computes all `total` records, halo and all, so that tiles start on aligned addresses. */
typedef struct {
    Region regions[REGION_COUNT];
    I64 total;
    I64 pitch;                     /* above `total`, and a multiple of PITCH_ALIGN */
    I64 chunk_pitch;               /* the same for chunks of CHUNK_ROWS */
    I64 first, count;              /* the records whose checks count */
    I64 row_of_zero;               /* the place in the input of record 0 */
    I64 reach_before, reach_after; /* of the program */
    I64 carry_size,
        last_carry; /* REGION_CARRY_IN and REGION_CARRY_OUT have a carry for each group, and one before them */
    U32 ends_input, is_totalling;
    U64 words[LAUNCH_WORDS]; /* constants and shifts, so that they need no new kernel */
} Launch;

/* The first two start as all ones, and only go down. */
typedef struct {
    U64 fault;     /* moment, check and element, from the top bits down */
    U64 violation; /* the region in the top byte, and the offset that lay outside it */
    U64 runs;      /* that ended */
} Status;

/* Moment 2n + 1 is the slice's row n, and 2n the end of the run before it. */
enum { FAULT_MOMENT_SHIFT = 32, FAULT_CHECK_SHIFT = 18, VIOLATION_REGION_SHIFT = 56 };
enum { MAX_CHECKS = 1 << (FAULT_MOMENT_SHIFT - FAULT_CHECK_SHIFT) };
