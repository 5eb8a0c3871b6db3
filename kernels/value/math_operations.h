/* kernels/value/math_operations.h: the operations that kernels/math computes, in rows like those of operations.h. They
 * are a table apart, so that only code that uses them has to compile them.
 *
 * In a PERIODIC row the expression also has `angle`, which is `a` reduced. A large `a` is slow to reduce, and the CPU's
 * loops leave it to a second pass.
 */
#pragma once

#include "kernels/math/exponential.h"
#include "kernels/math/polar.h"
#include "kernels/math/trigonometric.h"
#include "kernels/value/operations.h"

/* clang-format off */

#define FOR_EACH_MATH_OPERATION(UNARY, BINARY, PERIODIC) \
    UNARY(LOG,    F64, F64, math_log(a)) \
    UNARY(LOG2,   F64, F64, math_log_times(a, LOG2_E)) \
    UNARY(LOG10,  F64, F64, math_log_times(a, LOG10_E)) \
    UNARY(EXP,    F64, F64, math_exp(a)) \
    BINARY(POW,   F64, F64, math_pow(a, b)) \
    PERIODIC(SIN, F64, F64, math_sin(a, angle)) \
    PERIODIC(COS, F64, F64, math_cos(a, angle)) \
    PERIODIC(TAN, F64, F64, math_tan(a, angle)) \
    UNARY(ASIN,   F64, F64, math_asin(a)) \
    UNARY(ACOS,   F64, F64, math_acos(a)) \
    UNARY(ATAN,   F64, F64, math_atan2(a, 1)) \
    BINARY(ATAN2, F64, F64, math_atan2(a, b)) \
    BINARY(HYPOT, F64, F64, math_hypot(a, b))

#define DEFINE_PERIODIC(op, R, T, expression) \
    PORTABLE R op##_REDUCED(T a, Angle angle) { return expression; } \
    DEFINE_UNARY(op, R, T, op##_REDUCED(a, any_angle(a)))

/* clang-format on */

FOR_EACH_MATH_OPERATION(DEFINE_UNARY, DEFINE_BINARY, DEFINE_PERIODIC)
