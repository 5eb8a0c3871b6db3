/* cpu/math_loops.h: the loops of kernels/value/math_operations.h, for the instruction set that is being compiled. */
#pragma once

#include "cpu/loops.h"
#include "kernels/value/math_operations.h"

#define MATH_LOOP(op) FOR_THIS_SET(loop_##op##_)
#define DECLARE_MATH_LOOP(op, R, T, expression) Loop MATH_LOOP(op);

FOR_EACH_MATH_OPERATION(DECLARE_MATH_LOOP, DECLARE_MATH_LOOP, DECLARE_MATH_LOOP)
