/* kernels/device/recurrence_launch.h: how the kernel of recurrence.cuh uses a Launch.
 *
 * REGION_RECORDS has the stage's inputs one after another, each of `pitch` rows, and REGION_RESULTS gets its columns in
 * the same way. REGION_CHUNKS has `count` stretches, which the kernel updates in place.
 */
#pragma once

#include "kernels/device/launch.h"

enum { RECURRENCE_THREADS = 32, MAX_RECURRENCE_COLUMNS = 3 };

/* Consecutive rows that one thread works through. */
typedef struct {
    U32 first, count;
    NUMBER before[MAX_RECURRENCE_COLUMNS]; /* the columns of the row before, each in the leading bytes */

    /* Set by the kernel. */
    NUMBER after[MAX_RECURRENCE_COLUMNS]; /* the columns of the last row */
    U32 failure;                          /* 0, or 1 + an index in the stage's `failures` */
    U32 failed_row;
} Stretch;
