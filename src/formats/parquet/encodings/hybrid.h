/* formats/parquet/encodings/hybrid.h: the encoding RLE, which holds levels, dictionary indexes and bools.
 *
 * Each run is either one value repeated or groups of bit-packed values. The lowest bit of its header says which:
 *
 *     at a width of 2      18 03      03 E4 E4      is 12 threes, and then one group: 0 1 2 3 0 1 2 3
 */
#pragma once

#include "base/buffer.h"
#include "formats/parquet/encodings/cursor.h"

/* Whether `data` starts with a run of at least `count` times `value`. */
bool hybrid_is_one_run(STRING data, unsigned width, size_t count, uint8_t value);

/* Each appends `count` values to `out`: a uint32_t for a `width` of up to 32, or a byte for up to 8. `out` grows only
 * as runs are found, so `count` need not be trusted. `data` must lie in a Buffer, whose slack may be read. */
MUST_CHECK bool hybrid_decode_32(STRING data, unsigned width, size_t count, Buffer *out, Error *err);
MUST_CHECK bool hybrid_decode_8(STRING data, unsigned width, size_t count, Buffer *out, Error *err);

MUST_CHECK bool hybrid_encode(const uint32_t *values, size_t count, unsigned width, Buffer *out, Error *err);
MUST_CHECK bool hybrid_encode_run(uint32_t value, size_t count, unsigned width, Buffer *out, Error *err);
