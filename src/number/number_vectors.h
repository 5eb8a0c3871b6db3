/* number/number_vectors.h: plain decimals to and from text, a vector at a time. Call these functions only where
 * the processor has vectors; built without AVX2 or NEON, they leave every number to the caller.
 *
 * Each array must hold `count` items, rounded up to a multiple of NUMBER_LANES.
 */
#pragma once

#include "kernels/value/values.h"

#include <stddef.h>

enum { NUMBER_LANES = 4, PRINTED_SLOT = 16, LONG_SLOT = 32 };

/* Reads short cells: up to 16 bytes that hold an optional minus sign, digits, and an optional `point` among their last
 * 8 bytes. If they `may_be_long`, it also reads most such cells of up to 18 digits, with the point anywhere. Any other
 * cell gets the tag NUMBER_LOST, and makes the result false. 8 bytes must be readable past each cell. The NUMBERs are
 * stored `stride` bytes apart. */
bool read_plain_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, bool may_be_long,
                        uint8_t *numbers, size_t stride);

/* As `read_plain_numbers`, but quicker, for short cells that all have as many decimals as the first. It stops before
 * the first vector of cells that has any other, and returns how many cells it has read, which may be more than `count`.
 * It also sets the bool that lies `flag` bytes from each NUMBER. */
size_t read_alike_numbers(const uint8_t *text, const Span *cells, size_t count, uint8_t point, uint8_t *numbers,
                          size_t stride, ptrdiff_t flag);

enum { MOST_SHORT_VALUE = 9999999, MOST_SHORT_DECIMALS = 6 };

/* Whether `print_long_numbers` takes it, but not `print_short_numbers`. */
static inline bool is_long_number(NUMBER number)
{
    return (number.tag <= NUMBER_MAX_DECIMALS) &
           ((number.tag > MOST_SHORT_DECIMALS) | (number.bits + MOST_SHORT_VALUE > 2 * (U64)MOST_SHORT_VALUE));
}

/* Prints numbers of up to 7 digits and 6 decimals as `print_number` does, each somewhere in its PRINTED_SLOT bytes of
 * `text`. `cells` says where. Any other number gets an empty cell, and makes the result false. */
bool print_short_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells);

/* As `print_short_numbers`, but slower and with slots of LONG_SLOT bytes, for any I64 with any number of decimals. */
bool print_long_numbers(const NUMBER *numbers, size_t count, uint8_t point, uint8_t *text, Span *cells);
