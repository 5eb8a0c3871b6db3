/* cpu/loops.h: each operation as a loop over dense arrays, once for each instruction set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Arrays are aligned for their types, and `out` overlaps no other. Arguments past the arity are ignored. */
typedef void Loop(void *out, const void *a, const void *b, const void *c, size_t count);

/* In the order of `operations`. */
extern Loop *const loops_scalar[], *const loops_avx2[], *const loops_avx512[];
