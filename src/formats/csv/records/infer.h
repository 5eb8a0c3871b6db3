/* formats/csv/records/infer.h: the types of CSV columns, from all their cells. */
#pragma once

#include "batch/reader.h"

/* Reads the rest of the input, and gives each of the reader's fields the first of bool, i64, u64, f64 and the
 * timestamps that keeps every value; or else char, of the size of its longest cell. */
MUST_CHECK bool csv_infer_types(Reader *self, Error *err);
