/* cpu/loops.h: each operation as a loop over dense arrays, once for each instruction set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A loop's operands: arrays that are aligned for their types. Operands past the operation's arity repeat operand 0. */
typedef struct {
    const void *values[3];
    bool is_constant[3]; /* the operand's values are all equal, so a loop may reread one BLOCK */
} LoopArguments;

/* Applies an operation to `count` elements. `out` overlaps no argument. */
typedef void Loop(void *out, const LoopArguments *arguments, size_t count);

/* In the order of `operations`. */
extern Loop *const loops_scalar[], *const loops_avx2[], *const loops_avx512[], *const loops_neon[];

/* Copies `count` values of `size` bytes, `stride` apart, to a dense array. False, with nothing copied, if there is no
 * loop for that size and stride, or `first` is unaligned. */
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
