/* Compiled once for each instruction set, with LOOPS as the table's name. The compiler does the vectorising. */
#include "cpu/loops.h"

#include "operations.h"

#ifndef LOOPS
#define LOOPS loops_scalar
#endif

#define DEFINE_LOOP(function, R, T, ...)                                                                               \
    static void loop_##function(void *restrict out, const void *first, const void *second, const void *third,          \
                                size_t count)                                                                          \
    {                                                                                                                  \
        __attribute__((unused)) const T *a = first, *b = second;                                                       \
        __attribute__((unused)) const BOOL *flags = third;                                                             \
        _Pragma("GCC unroll 2") for (size_t i = 0; i < count; i++)((R *)out)[i] = function(__VA_ARGS__);               \
    }

#define UNARY_LOOP(op, R, T, expression) DEFINE_LOOP(op##_##T##_##R, R, T, a[i])
#define BINARY_LOOP(op, R, T, expression) DEFINE_LOOP(op##_##T##_##R, R, T, a[i], b[i])
#define SELECT_LOOP(T) DEFINE_LOOP(SELECT_##T##_##T, T, T, a[i], b[i], flags[i])

FOR_EACH_OPERATION(UNARY_LOOP, BINARY_LOOP, SELECT_LOOP)

#define ENTRY(op, R, T, expression) loop_##op##_##T##_##R,
#define SELECT_ENTRY(T) loop_SELECT_##T##_##T,

Loop *const LOOPS[] = {FOR_EACH_OPERATION(ENTRY, ENTRY, SELECT_ENTRY)};
