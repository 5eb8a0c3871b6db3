/* cuda/runner.h: one thread's stream and device memory. A runner uploads, computes and downloads in turn; several of
 * them overlap one another's transfers and kernels. */
#pragma once

#include "cuda/api.h"
#include "cuda/generator.h"
#include "program/device.h"

/* A program, loaded on a device. */
typedef struct {
    CUcontext context;
    const Allocator *pinned;
    const Program *program;
    Kernel kernel;
    bool checked;
    CUfunction run_main, run_boundaries, count_boundaries, sum_blocks, combine_arrays;
    const TextTables *text; /* or NULL */
    CUfunction count_rows, list_rows, parse_rows, measure_rows, print_rows;
} LoadedProgram;

/* As Backend's `open_runner`. */
MUST_CHECK bool cuda_runner_open(const LoadedProgram *loaded, Runner **runner, Error *err);

/* Opens a runner and takes `bytes` of device memory, only to give both back. */
MUST_CHECK bool cuda_runner_try(const LoadedProgram *loaded, size_t bytes, Error *err);
