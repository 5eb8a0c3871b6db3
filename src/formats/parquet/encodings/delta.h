/* formats/parquet/encodings/delta.h: the encoding DELTA_BINARY_PACKED, for integers whose `size` is 4 or 8 bytes.
 *
 * The first value is followed by blocks of differences. A block holds its least difference, and miniblocks of what each
 * difference has over that, bit-packed at a width of their own. Arithmetic wraps at the integers' size.
 */
#pragma once

#include "base/buffer.h"
#include "formats/parquet/encodings/cursor.h"

/* Appends `count` integers to `out`, and moves past them. As with `hybrid_decode_32`, `count` need not be trusted, and
 * the data must lie in a Buffer. */
MUST_CHECK bool delta_decode(ByteCursor *cursor, size_t size, size_t count, Buffer *out, Error *err);

/* Of each value, only the lowest `size` bytes count. */
MUST_CHECK bool delta_encode(const uint64_t *values, size_t count, size_t size, Buffer *out, Error *err);
