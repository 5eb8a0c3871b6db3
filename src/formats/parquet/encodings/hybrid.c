#include "formats/parquet/encodings/hybrid.h"

#include "base/inline.h"
#include "formats/parquet/encodings/bit_packing.h"

#include <sys/param.h>

typedef struct {
    size_t count;
    const uint8_t *packed; /* NULL if `value` is repeated */
    uint32_t value;
} Run;

/* Reads no more than `wanted` values of the run. Some writers leave out the padding of the last one. */
ALWAYS_INLINE bool next_run(ByteCursor *cursor, unsigned width, size_t wanted, Run *run)
{
    uint64_t header;
    STRING bytes;
    if (!varint_read(cursor, &header) || header > UINT32_MAX)
        return false;
    bool is_packed = header & 1;
    *run = (Run){.count = MIN(wanted, (header >> 1) * (is_packed ? GROUP_VALUES : 1))};
    if (!cursor_take(cursor, howmany((is_packed ? run->count : 1) * width, 8), &bytes))
        return false;
    if (is_packed) {
        run->packed = bytes.bytes;
        return true;
    }
    memcpy(&run->value, bytes.bytes, sizeof run->value);
    run->value &= (uint32_t)((UINT64_C(1) << 8 * bytes.length) - 1);
    return true;
}

bool hybrid_is_one_run(STRING data, unsigned width, size_t count, uint8_t value)
{
    ByteCursor cursor = cursor_on(data);
    Run run;
    return next_run(&cursor, width, count, &run) && !run.packed && run.count == count && run.value == value;
}

static void expand_32(const Run *run, unsigned width, uint8_t *out)
{
    enum { AT_ONCE = BUFFER_SLACK / sizeof(uint32_t) };
    uint32_t *values = (uint32_t *)out, value = run->value;
    if (run->packed)
        unpack_32(run->packed, width, howmany(run->count, GROUP_VALUES), values);
    else
        for (const uint32_t *end = values + run->count; values < end; values += AT_ONCE)
            for (size_t i = 0; i < AT_ONCE; i++)
                values[i] = value;
}

static void expand_8(const Run *run, unsigned width, uint8_t *out)
{
    enum { AT_ONCE = BUFFER_SLACK, GROUPS = AT_ONCE / GROUP_VALUES };
    uint32_t values[AT_ONCE] = {0};
    if (!run->packed)
        memset(out, (int)run->value, run->count);
    for (size_t done = 0; run->packed && done < run->count; done += AT_ONCE) {
        unpack_32(run->packed + done / GROUP_VALUES * width, width,
                  MIN(GROUPS, howmany(run->count - done, GROUP_VALUES)), values);
        for (size_t i = 0; i < AT_ONCE; i++)
            out[done + i] = (uint8_t)values[i];
    }
}

ALWAYS_INLINE bool decode(STRING data, unsigned width, size_t count, size_t size, Buffer *out, Error *err)
{
    enum { USUAL_COUNT = 1 << 20 };
    ByteCursor cursor = cursor_on(data);
    if (!buffer_reserve(out, MIN(count, USUAL_COUNT) * size, err))
        return false;
    for (Run run; count; count -= run.count) {
        if (!next_run(&cursor, width, count, &run))
            return fail(err, ERROR_DATA, "its run-length encoding ends too soon");
        if (!buffer_reserve(out, run.count * size, err))
            return false;
        (size == 1 ? expand_8 : expand_32)(&run, width, out->data + out->size);
        out->size += run.count * size;
    }
    return true;
}

bool hybrid_decode_32(STRING data, unsigned width, size_t count, Buffer *out, Error *err)
{
    return decode(data, width, count, sizeof(uint32_t), out, err);
}

bool hybrid_decode_8(STRING data, unsigned width, size_t count, Buffer *out, Error *err)
{
    return decode(data, width, count, 1, out, err);
}

static uint8_t *put_repeated(uint8_t *out, uint32_t value, size_t count, unsigned width)
{
    out = varint_write(out, count << 1);
    memcpy(out, &value, sizeof value);
    return out + howmany(width, 8);
}

/* A last group that is not full is padded with zeros. */
static uint8_t *put_packed(uint8_t *out, const uint32_t *values, size_t count, unsigned width)
{
    if (!count)
        return out;
    size_t whole = count / GROUP_VALUES, groups = howmany(count, GROUP_VALUES);
    out = varint_write(out, groups << 1 | 1);
    pack_32(values, width, whole, out);
    if (groups > whole) {
        uint32_t last[GROUP_VALUES] = {0};
        memcpy(last, values + whole * GROUP_VALUES, count % GROUP_VALUES * sizeof *values);
        pack_32(last, width, 1, out + whole * width);
    }
    return out + groups * width;
}

/* Whether a group's worth of values all equal `values[0]`. */
static bool is_constant(const uint32_t *values)
{
    return memcmp(values, values + 1, (GROUP_VALUES - 1) * sizeof *values) == 0;
}

bool hybrid_encode(const uint32_t *values, size_t count, unsigned width, Buffer *out, Error *err)
{
    /* A repeated run must save more bits than it and the packed run after it spend on their headers. */
    enum { LEAST_BITS = 32, MOST_OVERHEAD = 8 };
    if (!buffer_reserve(out, (count / GROUP_VALUES + 1) * (width + MOST_OVERHEAD), err))
        return false;
    uint8_t *next = out->data + out->size;
    size_t written = 0;
    for (size_t at = 0; at + GROUP_VALUES <= count;) {
        size_t end = at + GROUP_VALUES;
        if (values[at] == values[end - 1] && is_constant(values + at)) {
            while (end < count && values[end] == values[at])
                end++;
            if ((end - at) * width >= LEAST_BITS) {
                next = put_packed(next, values + written, at - written, width);
                next = put_repeated(next, values[at], end - at, width);
                written = end;
            } else {
                end -= (end - at) % GROUP_VALUES;
            }
        }
        at = end;
    }
    out->size = (size_t)(put_packed(next, values + written, count - written, width) - out->data);
    return true;
}

bool hybrid_encode_run(uint32_t value, size_t count, unsigned width, Buffer *out, Error *err)
{
    uint8_t run[VARINT_MAX + sizeof value];
    return buffer_append(out, run, (size_t)(put_repeated(run, value, count, width) - run), err);
}
