/* Compiled once for each instruction set, like loops.c. Each loop is flattened, since a call would stop the compiler
 * from vectorising it. */
#include "cpu/math_loops.h"

/* clang-format off */
#define DEFINE_LOOP(op, statements) \
    __attribute__((flatten)) void MATH_LOOP(op)(void *restrict results, const LoopArguments *arguments, size_t count) \
    { \
        F64 *out = results; \
        const F64 *a = arguments->values[0]; \
        statements \
    }

#define UNARY_LOOP(op, R, T, expression) DEFINE_LOOP(op, \
    for (size_t i = 0; i < count; i++) \
        out[i] = op##_##T##_##R(a[i]);)

#define BINARY_LOOP(op, R, T, expression) DEFINE_LOOP(op, \
    const F64 *b = arguments->values[1]; \
    for (size_t i = 0; i < count; i++) \
        out[i] = op##_##T##_##R(a[i], b[i]);)

#define PERIODIC_LOOP(op, R, T, expression) DEFINE_LOOP(op, \
    U64 large = 0; \
    for (size_t i = 0; i < count; i++) { \
        out[i] = op##_REDUCED(a[i], small_angle(a[i])); \
        large |= f64_bits(is_large_angle(a[i]) ? a[i] : 0); \
    } \
    for (size_t i = 0; large && i < count; i++) \
        if (is_large_angle(a[i])) \
            out[i] = op##_REDUCED(a[i], large_angle(a[i]));)
/* clang-format on */

FOR_EACH_MATH_OPERATION(UNARY_LOOP, BINARY_LOOP, PERIODIC_LOOP)
