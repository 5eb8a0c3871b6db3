/* formats/parquet/read/values.h: the values of a page, in every encoding but a dictionary's indexes. */
#pragma once

#include "formats/columnar/array.h"

#define REWRITE_ADVICE "rewrite the file, as with duckdb -c \"COPY 'old.parquet' TO 'new.parquet'\""

/* Whether the column's values in the encoding PLAIN are already those of an Array. */
bool plain_values_are_final(const ColumnType *type);

/* Fills the empty `values`, and for text `offsets`, of `memory` with `count` values of the column's type. `data` must
 * lie in a Buffer. Memory is taken only for as many values as it really holds. */
MUST_CHECK bool values_decode(const ColumnType *type, int32_t encoding, STRING data, size_t count, ArrayMemory *memory,
                              Error *err);
