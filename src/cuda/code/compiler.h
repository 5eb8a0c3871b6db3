/* cuda/code/compiler.h: generated source to code that the driver loads, through the cache. It needs NVRTC but no GPU.
 */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

/* `architecture` is the GPU's, such as "sm_90". The code lasts as long as the arena. It is machine code or, if no NVRTC
 * knows the GPU, PTX. Threads may compile side by side, for one GPU. */
MUST_CHECK bool compile_kernel(Arena *arena, const char *source, const char *architecture, STRING *code, Error *err);

/* Says which NVRTC would compile for the GPU, and to what kind of code; or else why none can. */
const char *compiler_describe(Arena *arena, const char *architecture);
