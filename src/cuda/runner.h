/* cuda/runner.h: one thread's stream and device memory. A runner uploads, computes and downloads in turn. Several
 * runners overlap one another's transfers and kernels. */
#pragma once

#include "cuda/api.h"
#include "cuda/source/generator.h"
#include "program/device.h"

/* A program, loaded on a device. */
typedef struct {
    CUcontext context;
    const Allocator *pinned;
    const Program *program;
    Kernel kernel;
    bool checked; /* the kernels test the bounds of every access */
    CUfunction run_main, run_boundaries, count_boundaries, sum_blocks, run_arrays;
    const TextTables *text; /* what the device parses and prints, or NULL */
    CUfunction count_rows, list_rows, parse_rows, measure_rows, print_rows;
} LoadedProgram;

/* A Backend's `open_runner`. */
MUST_CHECK bool cuda_runner_open(const LoadedProgram *loaded, Runner **runner, Error *err);

/* Times what `start_kernels` queues on the runner's stream, as timing.h says. */
MUST_CHECK bool cuda_time_kernels(Runner *runner, bool (*start_kernels)(void *context, Error *err), void *context,
                                  double *kernels, double *copy, Error *err);

/* Tests that a runner can be opened and can get `bytes` of device memory. It keeps neither. */
MUST_CHECK bool cuda_runner_try(const LoadedProgram *loaded, size_t bytes, Error *err);
