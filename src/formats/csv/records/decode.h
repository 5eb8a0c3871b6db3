/* formats/csv/records/decode.h: turns a batch of rows into records: by tiles where it can, else row by row. */
#pragma once

#include "formats/csv/reader.h"

/* The reader's `decode`. */
MUST_CHECK bool csv_decode(const Reader *self, Batch *batch, Error *err);

/* The reader's `list_hole`. */
MUST_CHECK bool csv_list_hole(const Reader *self, Batch *batch, size_t size, Error *err);
