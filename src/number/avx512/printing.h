/* number/avx512/printing.h: columns of numbers as text, eight at a time. Call this only under AVX-512. */
#pragma once

#include "kernels/value/values.h"
#include "schema/scalar.h"

enum { AVX512_LANES = 8, AVX512_SLOT = 32, AVX512_MOST_PRINTED = 256 };

/* Prints up to AVX512_MOST_PRINTED dense values as `print_value` does. The type is an integer, f32, f64 or NUMBER.
 * `text` needs AVX512_SLOT bytes for each value, with `count` rounded up to AVX512_LANES, and `cells` says where in it
 * each one lies. A rare value, such as nan or 1e300, gets an empty cell and makes the result false. */
bool avx512_print_values(ScalarType type, const uint8_t *values, size_t count, uint8_t point, uint8_t *text,
                         Span *cells);
