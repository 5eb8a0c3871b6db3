/* cuda/compiler.h: generated source to machine code, through the cache. It needs NVRTC but no GPU. */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

/* `architecture` is such as "sm_90". The code is put in the arena. */
MUST_CHECK bool compile_kernel(Arena *arena, const char *source, const char *architecture, STRING *cubin, Error *err);
