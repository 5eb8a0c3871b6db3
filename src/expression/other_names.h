/* expression/other_names.h: what pandas, Polars, NumPy and SQL call seam's functions and operators. */
#pragma once

#include "base/arena.h"

/* The name that seam would have for the function, such as "rolling_mean" for "MOVING_AVG". It may name no function. */
const char *function_name_in_seam(Arena *arena, const char *name);

/* What to write for a function that is an operator in seam, such as "x ** y" for "pow"; else NULL. */
const char *function_as_operator(const char *name);
