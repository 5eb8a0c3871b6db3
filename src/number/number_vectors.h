/* number/number_vectors.h: short plain decimals to and from text, a vector at a time. Call these only where the
 * processor has vectors; built without AVX2 or NEON, they leave every number to the caller.
 *
 * Each array has room for `count` rounded up to NUMBER_LANES. */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

enum { NUMBER_LANES = 4, PRINTED_SLOT = 16 };

/* Reads cells of up to 16 bytes: a minus sign, digits, and `point` among the last 8. Any other gets the tag
 * NUMBER_LOST, and then this returns false. 8 bytes can be read at each cell. The NUMBERs go `stride` bytes apart. */
bool read_short_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                        size_t stride);

/* Prints numbers of up to 7 digits and 6 decimals as `print_number` does, each somewhere in its PRINTED_SLOT bytes of
 * `text`. Any other gets an empty cell, and then this returns false. */
bool print_short_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells);
