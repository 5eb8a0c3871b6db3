/* formats/text/cells/contents.h: what the cells of a column show of it. A cell is given unquoted, and as empty if it is
 * one of the --null texts. */
#pragma once

#include "formats/text/cells/slots.h"

/* Whether a cell has a digit before any letter, as numbers, times and prices do, and names and units do not. */
bool cell_looks_like_value(STRING cell);

/* Each of these counts one more cell: for a reader's `sample`, its `watch`, and its `infer_types`. */
void cell_sample(const CellSlots *slots, STRING cell, ColumnSample *sample);
void cell_watch(const CellSlots *slots, size_t column, STRING cell, ColumnWatch *shown);
void cell_weigh(const CellSlots *slots, STRING cell, TypeEvidence *evidence);
