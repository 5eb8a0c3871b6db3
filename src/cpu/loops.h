/* cpu/loops.h: each operation as a loop over dense arrays, once for each instruction set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Arrays that are aligned for their types. Those past the operation's arity repeat the first. */
typedef struct {
    const void *values[3];
    bool is_constant[3]; /* all its values are equal, so a loop may read the first few again and again */
} LoopArguments;

/* `out` overlaps no argument. */
typedef void Loop(void *out, const LoopArguments *arguments, size_t count);

/* In the order of `operations`. */
extern Loop *const loops_scalar[], *const loops_avx2[], *const loops_avx512[], *const loops_neon[];

/* Copies `count` values of `size` bytes, `stride` apart, side by side. False if it has no loop for those. */
typedef bool Gather(void *out, const void *first, size_t size, size_t stride, size_t count);
Gather gather_scalar, gather_avx2, gather_avx512, gather_neon;

enum { BLOCK = 64 }; /* elements that a loop takes at a time */

/* The set that a file is being compiled for; sets.mk names any other than scalar. */
#ifdef SET
#define SET_HAS_VECTORS 1
#else
#define SET scalar
#define SET_HAS_VECTORS 0
#endif
#define CONCATENATED(prefix, set) prefix##set
#define CONCATENATED_EXPANDED(prefix, set) CONCATENATED(prefix, set)
#define FOR_THIS_SET(prefix) CONCATENATED_EXPANDED(prefix, SET)
