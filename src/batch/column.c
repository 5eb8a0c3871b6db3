#include "batch/column.h"

#include "base/inline.h"

#include <string.h>

/* A mapped file comes from main memory. Fetching it into the first-level cache was twice as slow as into the second. */
enum { PREFETCH_DISTANCE = 4096, SECOND_LEVEL = 2, UNROLLED = 4 };

static inline void copy_reversed(uint8_t *out, const uint8_t *in, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, in, size);
    value = __builtin_bswap64(value) >> (64 - 8 * size);
    memcpy(out, &value, size);
}

ALWAYS_INLINE void copy_value(uint8_t *out, const uint8_t *in, size_t size, bool swapped)
{
    if (swapped)
        copy_reversed(out, in, size);
    else
        memcpy(out, in, size);
}

/* Inlined with a constant `size`, each copy is one load and one store. */
ALWAYS_INLINE void copy_values(Column column, const uint32_t *rows, size_t count, uint8_t *out, size_t out_stride,
                               size_t size, bool swapped)
{
    if (rows) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            copy_value(out + i * out_stride, column_at(&column, rows[i]), size, swapped);
        return;
    }
    const uint8_t *in = column.base;
    for (; count >= UNROLLED; count -= UNROLLED) {
        __builtin_prefetch(in + PREFETCH_DISTANCE, 0, SECOND_LEVEL);
        __builtin_prefetch(in + PREFETCH_DISTANCE + 2 * column.stride, 0, SECOND_LEVEL);
#pragma GCC unroll 4
        for (size_t i = 0; i < UNROLLED; i++)
            copy_value(out + i * out_stride, in + i * column.stride, size, swapped);
        in += UNROLLED * column.stride;
        out += UNROLLED * out_stride;
    }
    for (size_t i = 0; i < count; i++)
        copy_value(out + i * out_stride, in + i * column.stride, size, swapped);
}

void column_copy(const Column *column, const uint32_t *rows, size_t count, void *out, size_t out_stride)
{
    size_t size = column->size;
    if (column->swapped && size == 2)
        copy_values(*column, rows, count, out, out_stride, 2, true);
    else if (column->swapped && size == 4)
        copy_values(*column, rows, count, out, out_stride, 4, true);
    else if (column->swapped && size == 8)
        copy_values(*column, rows, count, out, out_stride, 8, true);
    else if (!rows && column->stride == size && out_stride == size)
        memcpy(out, column->base, count * size);
    else if (size == 1)
        copy_values(*column, rows, count, out, out_stride, 1, false);
    else if (size == 2)
        copy_values(*column, rows, count, out, out_stride, 2, false);
    else if (size == 4)
        copy_values(*column, rows, count, out, out_stride, 4, false);
    else if (size == 8)
        copy_values(*column, rows, count, out, out_stride, 8, false);
    else if (size == 16)
        copy_values(*column, rows, count, out, out_stride, 16, false);
    else if (size == 24)
        copy_values(*column, rows, count, out, out_stride, 24, false);
    else if (size == 32)
        copy_values(*column, rows, count, out, out_stride, 32, false);
    else
        copy_values(*column, rows, count, out, out_stride, size, false);
}

bool span_move(uint8_t *slot, const uint8_t *from, Buffer *to, Error *err)
{
    Span span;
    memcpy(&span, slot, sizeof span);
    if (to->size + span.length > UINT32_MAX)
        return fail(err, ERROR_DATA, "the rows within --lag, or within one batch, hold more than 4 GiB of text");
    if (span.length && !buffer_append(to, from + span.offset, span.length, err))
        return false;
    span.offset = span.length ? (U32)(to->size - span.length) : 0;
    memcpy(slot, &span, sizeof span);
    return true;
}

bool strings_to_spans(Column strings, size_t count, STRING known, Buffer *text, uint8_t *out, size_t out_stride,
                      Error *err)
{
    STRING before = {0};
    Span span = {0};
    for (size_t i = 0; i < count; i++) {
        STRING own = *(const STRING *)column_at(&strings, i);
        uintptr_t offset = (uintptr_t)own.bytes - (uintptr_t)known.bytes;
        if (own.bytes != before.bytes || own.length != before.length) {
            span = (Span){offset < known.length ? (U32)offset : 0, (U32)own.length};
            if (offset >= known.length && !span_move((uint8_t *)&span, own.bytes, text, err))
                return false;
        }
        memcpy(out + i * out_stride, &span, sizeof span);
        before = own;
    }
    return true;
}
