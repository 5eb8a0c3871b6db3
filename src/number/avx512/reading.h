/* number/avx512/reading.h: long decimals and those with exponents, eight at a time. Call this only under VBMI2. */
#pragma once

#include "kernels/value/values.h"
#include "schema/scalar.h"

/* Reads the `count` cells that `rows` lists as `parse_value` does, but with `point` as the decimal mark. The type is
 * NUMBER, f64 or f32, and the value of a row goes to `values + row * stride`. It takes nearly all numbers of up to 19
 * digits, leading zeros aside, from about 1e-110 to 1e140. The rows of all other cells stay in `rows`, with garbage for
 * their values, and it returns how many they are. 32 bytes must be readable at the start of each cell. */
size_t avx512_read_numbers(ScalarType type, const uint8_t *text, const Span *cells, uint32_t *rows, size_t count,
                           uint8_t point, uint8_t *values, size_t stride);
