/* cuda/sequencer.h: runs a stage of windows or quantiles on the GPU. The host keeps each group's latest window, and
 * uploads it again before the group's new rows. The kernels then need nothing but a range of rows for each result. */
#pragma once

#include "cuda/transfers.h"
#include "program/sequencer.h"

/* The kernels of window.cuh, then those of quantile.cuh, and then that of a recurrence. */
typedef enum {
    FOLD_TILES,
    BUILD_TREE,
    FOLD_FROM_TREE,
    SELECT_IN_TILES,
    MARK_BITS,
    SUM_BLOCKS,
    SPLIT_KEYS,
    SELECT_FROM_MATRIX,
    RUN_RECURRENCE,
    WINDOW_KERNEL_COUNT,
} WindowKernel;

typedef struct {
    Sequencer base;
    Backend *device;    /* of a program that does nothing; it has the context and the pinned memory */
    CudaRunner *runner; /* of that back end; it has the stream, the regions and the launch */
    CUmodule module;
    CUfunction kernels[WINDOW_KERNEL_COUNT];
    Buffer values, lengths, results; /* pinned, as window_launch.h says; a recurrence's `lengths` are its stretches */
} CudaSequencer;

/* recurrence.c: the `run` of a STAGE_RECURRENCE. */
MUST_CHECK bool run_recurrence_on_gpu(Sequencer *self, const Sequences *work, Error *err);

/* recurrence.c: queues the kernel for the stretches that the runner's launch describes. */
MUST_CHECK bool start_recurrence_kernel(CudaSequencer *sequencer, Error *err);

/* window_kernels.c: queues the kernels for the rows that the runner's launch describes. */
MUST_CHECK bool start_window_kernels(CudaSequencer *sequencer, Error *err);
