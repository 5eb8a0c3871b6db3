#include "formats/parquet/encodings/delta.h"

#include "base/inline.h"
#include "formats/parquet/encodings/bit_packing.h"

#include <sys/param.h>

enum { MINIBLOCK_UNIT = 32, UNIT_GROUPS = MINIBLOCK_UNIT / GROUP_VALUES }; /* a miniblock is whole units */

/* Adds up a miniblock's first `count` differences from `last`, and returns the last sum. */
ALWAYS_INLINE uint64_t add_up(const uint8_t *packed, unsigned width, uint64_t least, uint64_t last, size_t count,
                              size_t size, uint8_t *out)
{
    uint32_t narrow[MINIBLOCK_UNIT];
    uint64_t wide[MINIBLOCK_UNIT];
    for (size_t done = 0; done < count; done += MINIBLOCK_UNIT, packed += UNIT_GROUPS * width) {
        size_t values = MIN(count - done, MINIBLOCK_UNIT), groups = howmany(values, GROUP_VALUES);
        if (width <= 32) {
            unpack_32(packed, width, groups, narrow);
            for (size_t i = 0; i < values; i++, out += size) {
                last += least + narrow[i];
                memcpy(out, &last, size);
            }
        } else {
            unpack_64(packed, width, groups, wide);
            for (size_t i = 0; i < values; i++, out += size) {
                last += least + wide[i];
                memcpy(out, &last, size);
            }
        }
    }
    return last;
}

static bool fail_corrupt(Error *err)
{
    return fail(err, ERROR_DATA, "its delta encoding is corrupt");
}

bool delta_decode(ByteCursor *cursor, size_t size, size_t count, Buffer *out, Error *err)
{
    enum { USUAL_COUNT = 1 << 20 };
    uint64_t block, miniblocks, total;
    int64_t first, least;
    if (!varint_read(cursor, &block) || !varint_read(cursor, &miniblocks) || !varint_read(cursor, &total) ||
        !zigzag_read(cursor, &first) || total != count || !block || block > INT32_MAX || !miniblocks ||
        miniblocks > block || block % (miniblocks * MINIBLOCK_UNIT))
        return fail_corrupt(err);
    if (!buffer_reserve(out, MIN(count, USUAL_COUNT) * size, err) || !buffer_append(out, &first, count ? size : 0, err))
        return false;
    uint64_t last = (uint64_t)first, miniblock = block / miniblocks;
    for (size_t done = 1; done < count;) {
        STRING widths, packed;
        if (!zigzag_read(cursor, &least) || !cursor_take(cursor, miniblocks, &widths))
            return fail_corrupt(err);
        for (size_t i = 0; i < miniblocks && done < count; i++) {
            size_t values = MIN(miniblock, count - done);
            unsigned width = widths.bytes[i];
            /* Some writers leave out the padding of the last miniblock. */
            size_t bytes = MAX(MIN(miniblock * width / 8, cursor_left(cursor)), howmany(values * width, 8));
            if (width > 64 || !cursor_take(cursor, bytes, &packed))
                return fail_corrupt(err);
            if (!buffer_reserve(out, values * size, err))
                return false;
            uint8_t *next = out->data + out->size;
            last = size == 4 ? add_up(packed.bytes, width, (uint64_t)least, last, values, 4, next)
                             : add_up(packed.bytes, width, (uint64_t)least, last, values, 8, next);
            out->size += values * size;
            done += values;
        }
    }
    return true;
}

enum { MINIBLOCKS = 4, MINIBLOCK_VALUES = 64, BLOCK_VALUES = MINIBLOCKS * MINIBLOCK_VALUES };

static int64_t wrapped(uint64_t value, size_t size)
{
    return size == 4 ? (int32_t)value : (int64_t)value;
}

/* Writes the differences between `count` + 1 values. */
ALWAYS_INLINE uint8_t *put_block(uint8_t *out, const uint64_t *values, size_t count, size_t size)
{
    enum { GROUPS = MINIBLOCK_VALUES / GROUP_VALUES };
    int64_t steps[BLOCK_VALUES], least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        steps[i] = wrapped(values[i + 1] - values[i], size);
        least = MIN(least, steps[i]);
    }
    for (size_t i = count; i < BLOCK_VALUES; i++)
        steps[i] = least;
    uint8_t *widths = zigzag_write(out, least);
    memset(widths, 0, MINIBLOCKS);
    out = widths + MINIBLOCKS;
    for (size_t first = 0; first < count; first += MINIBLOCK_VALUES) {
        uint64_t wide[MINIBLOCK_VALUES], all = 0;
        uint32_t narrow[MINIBLOCK_VALUES];
        for (size_t i = 0; i < MINIBLOCK_VALUES; i++) {
            all |= wide[i] = (uint64_t)steps[first + i] - (uint64_t)least;
            narrow[i] = (uint32_t)wide[i];
        }
        unsigned width = bit_width(all);
        if (width <= 32)
            pack_32(narrow, width, GROUPS, out);
        else
            pack_64(wide, width, GROUPS, out);
        *widths++ = (uint8_t)width;
        out += GROUPS * width;
    }
    return out;
}

bool delta_encode(const uint64_t *values, size_t count, size_t size, Buffer *out, Error *err)
{
    size_t most_block_bytes = VARINT_MAX + MINIBLOCKS + BLOCK_VALUES * size;
    if (!buffer_reserve(out, 4 * VARINT_MAX + howmany(count, BLOCK_VALUES) * most_block_bytes, err))
        return false;
    uint8_t *next = varint_write(varint_write(varint_write(out->data + out->size, BLOCK_VALUES), MINIBLOCKS), count);
    next = zigzag_write(next, count ? wrapped(values[0], size) : 0);
    for (size_t first = 0; first + 1 < count; first += BLOCK_VALUES) {
        size_t steps = MIN(BLOCK_VALUES, count - 1 - first);
        next = size == 4 ? put_block(next, values + first, steps, 4) : put_block(next, values + first, steps, 8);
    }
    out->size = (size_t)(next - out->data);
    return true;
}
