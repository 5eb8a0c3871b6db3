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
    CellList list;     /* its `text` is NULL if that is the room, which may yet move */
    size_t text_start; /* and then this is where its Spans count from */
} RenderedColumn;

/* Spells `*count` of the kept rows from `first` on, or fewer if their text is very long. What is not in the rows
 * already goes at the end of `room`, and in `spans`, which has room for `*count` rounded up to NUMBER_LANES. */
MUST_CHECK bool render_column(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t first,
                              size_t *count, Buffer *room, Span *spans, RenderedColumn *rendered, Error *err);
