/* batch/column.h: one leaf of many records, read where it lies. */
#pragma once

#include "base/buffer.h"
#include "kernels/value/values.h"

#include <stddef.h>

typedef struct {
    const uint8_t *base; /* row 0; borrowed, and maybe unaligned */
    size_t stride;       /* bytes between rows; 0 repeats one value */
    size_t size;         /* bytes of one value */
    bool swapped;        /* the value's bytes are reversed when copied; only for sizes 2, 4 and 8 */
} Column;

static inline const uint8_t *column_at(const Column *column, size_t row)
{
    return column->base + row * column->stride;
}

/* The piece of `text` that the Span at `field`, maybe unaligned, points to. */
static inline STRING span_text(const uint8_t *field, const uint8_t *text)
{
    Span span;
    memcpy(&span, field, sizeof span);
    return (STRING){text + span.offset, span.length};
}

/* Copies `count` values to `out`, `out_stride` bytes apart: those of the listed `rows`, or of rows 0 on if that is
 * NULL.
 */
void column_copy(const Column *column, const uint32_t *rows, size_t count, void *out, size_t out_stride);

/* Points the Span at `slot` at a copy of its text, made at the end of `to`. */
MUST_CHECK bool span_move(uint8_t *slot, const uint8_t *from, Buffer *to, Error *err);

/* Turns STRINGs into Spans of `text`, `out_stride` bytes apart. Those that lie in `known`, which is where `text` was,
 * need no copy. */
MUST_CHECK bool strings_to_spans(Column strings, size_t count, STRING known, Buffer *text, uint8_t *out,
                                 size_t out_stride, Error *err);
