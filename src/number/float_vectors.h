/* number/float_vectors.h: f64 as text, a vector at a time. The conditions of number_vectors.h apply. */
#pragma once

#include "number/number_vectors.h"

enum { FLOAT_SLOT = 32 };

/* Prints zeros, and floats from 1e-6 to below 2^52 in magnitude, as `print_float` does. Each lies somewhere in its
 * FLOAT_SLOT bytes of `text`, whose slots start at `offset`, and `cells` says where. Any other float gets an empty
 * cell, and makes the result false. */
bool print_plain_floats(const F64 *floats, size_t count, uint8_t point, uint8_t *text, U32 offset, Span *cells);
