/* format/text_cells.h: one column of some rows, as the cells of a text format. */
#pragma once

#include "format/text_writer.h"

enum { MAX_SPELT_ROWS = 256 };

/* Spans into `text`. BUFFER_SLACK bytes can be read at each. */
typedef struct {
    const uint8_t *text;
    Column cells;
} CellList;

/* One worker's, for one column. */
typedef struct {
    CellList list;
    Buffer room, spans; /* for what is not in the rows already */
} SpeltColumn;

/* Spells `*count` of the kept rows from `first` on, or fewer if their text is very long. */
MUST_CHECK bool spell_column(const TextStyle *style, const OutputColumn *column, const Rows *rows, size_t first,
                             size_t *count, SpeltColumn *spelt, Error *err);
