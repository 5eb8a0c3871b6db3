/* cuda/sequencer.h: runs a stage of windows or quantiles on the GPU. The host keeps each group's latest window, and
 * uploads it again before the group's new rows. The kernels then need nothing but a range of rows for each result. */
#pragma once

#include "cuda/transfers.h"
#include "program/sequencer.h"

/* The kernels of window.cuh, and then those of quantile.cuh. */
typedef enum {
    FOLD_TILES,
    BUILD_TREE,
    FOLD_FROM_TREE,
    SELECT_IN_TILES,
    MARK_BITS,
    SUM_BLOCKS,
    SPLIT_KEYS,
    SELECT_FROM_MATRIX,
    WINDOW_KERNEL_COUNT,
} WindowKernel;

typedef struct {
    Sequencer base;
    Backend *device;    /* of a program that does nothing; it has the context and the pinned memory */
    CudaRunner *runner; /* of that back end; it has the stream, the regions and the launch */
    CUmodule module;
    CUfunction kernels[WINDOW_KERNEL_COUNT];
    Buffer values, lengths, results; /* pinned, and laid out as window_launch.h says */
} CudaSequencer;

/* window_kernels.c: queues the kernels for the rows that the runner's launch describes. */
MUST_CHECK bool start_window_kernels(CudaSequencer *sequencer, Error *err);
