/* formats/text/type_evidence.h: the type that suits all the cells of a column, as `seam schema` infers it. */
#pragma once

#include "batch/reader.h"
#include "formats/text/cell_value.h"

/* Counts a cell that is not missing. It leaves `longest` to the caller. */
void evidence_add_cell(TypeEvidence *evidence, CellStyle style, const char *text, size_t length);

/* Sets the leaf's type, size and unit. A column that suits no other type, or has no value, is a char. */
void evidence_give_type(TypeEvidence evidence, Leaf *leaf);
