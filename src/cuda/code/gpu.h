/* cuda/code/gpu.h: starts a GPU, and loads kernels onto it. */
#pragma once

#include "base/arena.h"
#include "cuda/api.h"

typedef struct {
    const char *architecture; /* such as "sm_90" */
    CUcontext context;        /* lasts until the process ends */
} Gpu;

/* Starts GPU `number`, and makes its context current. Meanwhile other threads compile those of `sources` that need it,
 * so that `gpu_load` finds them ready. Neither is done twice in one process. */
MUST_CHECK bool gpu_start(Arena *arena, int number, const char *const *sources, size_t count, Gpu *gpu, Error *err);

/* Loads the kernels of `source` into the current context: the code that was built with seam if the driver takes it, or
 * else NVRTC's. */
MUST_CHECK bool gpu_load(Arena *arena, const char *source, const char *architecture, CUmodule *module, Error *err);
