/* number/scientific.h: a column of numbers with exponents, where there is no VBMI2. The conditions of number_vectors.h
 * apply. */
#pragma once

#include "kernels/value/values.h"
#include "schema/scalar.h"

/* Whether the cell ends as 1e5, 1E-05 or 1e+300 does. */
bool has_exponent(const uint8_t *text, Span cell);

/* As `avx512_read_numbers`, but takes only cells that have an exponent, and at most about 18 digits before it. */
size_t read_scientific_numbers(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                               uint8_t point, uint8_t *values, size_t stride);
