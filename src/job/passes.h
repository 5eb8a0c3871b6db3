/* job/passes.h: starts what runs a job's passes, and lists their kernels. */
#pragma once

#include "job/options.h"

/* Sets the `passes` of `backend`, which runs the job's program. Close them even if this fails. */
MUST_CHECK bool passes_open(Arena *arena, const JobOptions *options, const Job *job, Backend *backend, bool on_gpu,
                            Error *err);

void passes_close(Backend *backend);

typedef struct {
    const char *sources; /* the passes' and then the program's, with KERNEL_SEPARATOR between them */
    const char **needed; /* the sources to compile, which leave out programs with nothing to compute */
    size_t needed_count;
    size_t most_steps;      /* that any one of them computes */
    double compile_seconds; /* a forecast for the slowest, since they compile side by side */
    bool is_too_large;      /* one of them is more than a GPU can run */
} JobKernels;

/* Generates the job's CUDA source. With `has_text`, the kernels for CSV are among the `needed`. */
JobKernels job_kernels(Arena *arena, const Job *job, bool checked, bool has_text);
