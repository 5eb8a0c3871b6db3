/* job/passes.h: starts what runs a job's passes. */
#pragma once

#include "job/options.h"

/* Sets the `passes` of `backend`, which runs the job's program. Close them even if this fails. */
MUST_CHECK bool passes_open(Arena *arena, const JobOptions *options, const Job *job, Backend *backend, bool on_gpu,
                            Error *err);

void passes_close(Backend *backend);

/* The CUDA source of each pass that runs on a GPU, and then the program's, with KERNEL_SEPARATOR between them. */
const char *job_kernel_sources(Arena *arena, const Job *job, bool checked);

/* Starts the GPU, and meanwhile compiles all the job's kernels side by side; with `has_text`, those for CSV too. */
MUST_CHECK bool job_start_gpu(Arena *arena, const JobOptions *options, const Job *job, bool has_text, Error *err);
