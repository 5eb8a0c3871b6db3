/* launch.h: what the host hands a kernel, and what it gets back. */
#pragma once

#include "values.h"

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
    REGION_STATUS,
    REGION_COUNT,
    REGION_TILE = REGION_COUNT, /* shared memory; named only in reports */
};

enum { LAUNCH_WORDS = 384, RUN_BLOCK = 1024, PITCH_ALIGN = 16 };

/* A kernel computes all `total` records, halo and all, so that tiles start on aligned addresses. */
typedef struct {
    Region regions[REGION_COUNT];
    I64 total;
    I64 pitch;                     /* `total`, rounded up to PITCH_ALIGN */
    I64 first, count;              /* the records whose checks count */
    I64 row_of_zero;               /* the place in the input of record 0 */
    I64 reach_before, reach_after; /* of the program */
    U64 words[LAUNCH_WORDS];       /* constants and shifts, so that they need no new kernel */
} Launch;

/* Both start as all ones, and only go down. */
typedef struct {
    U64 fault;     /* row, check and element, from the top bits down */
    U64 violation; /* the region in the top byte, and the offset that lay outside it */
} Status;

enum { FAULT_ROW_SHIFT = 32, FAULT_CHECK_SHIFT = 18, VIOLATION_REGION_SHIFT = 56 };
