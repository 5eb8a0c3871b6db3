/* cpu/time_loops.h: the loops of kernels/value/time_operations.h. No vectors help them, so all sets share them. */
#pragma once

#include "cpu/loops.h"
#include "kernels/value/time_operations.h"

#define DECLARE_TIME_LOOP(op, expression) Loop loop_##op##_OF_TIME;
FOR_EACH_TIME_OPERATION(DECLARE_TIME_LOOP)
