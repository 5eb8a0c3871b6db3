/* formats/columnar/arrow_schema.h: a schema as Arrow's IPC format writes it. Parquet files keep one too, in base64
 * under the key "ARROW:schema", for what Parquet's own types cannot say: zones, durations, dictionaries. */
#pragma once

#include "base/buffer.h"
#include "formats/columnar/type.h"

/* Reads a whole message, with the marker and the length that start it. Nothing in `root` points into `message`. */
MUST_CHECK bool arrow_schema_read(Arena *arena, STRING message, ColumnType *root, Error *err);

/* Appends such a message to `out`. */
MUST_CHECK bool arrow_schema_write(const ColumnType *root, Buffer *out, Error *err);
