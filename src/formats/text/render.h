/* formats/text/render.h: one column of some rows, as the cells of a text format. */
#pragma once

#include "formats/text/text_output.h"
#include "number/number_vectors.h"

enum { MAX_RENDERED_ROWS = 256 };

/* Spans into `text`. BUFFER_SLACK bytes can be read at each. */
typedef struct {
    const uint8_t *text;
    Column cells;
} CellList;

typedef struct {
    CellList list;     /* its `text` is NULL while the cells lie in `room`, which may yet move */
    size_t text_start; /* for cells in `room`, the offset that their Spans count from */
} RenderedColumn;

/* Renders the cells of `*count` kept rows from `first` on, and lowers `*count` if their text is very long. New text is
 * appended to `room`. `spans` must hold `*count` items, rounded up to NUMBER_LANES. */
MUST_CHECK bool render_column(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t first,
                              size_t *count, Buffer *room, Span *spans, RenderedColumn *rendered, Error *err);
