/* formats/parquet/read/schema.h: a file's schema as column types. */
#pragma once

#include "formats/columnar/type.h"
#include "formats/parquet/metadata.h"

/* The `native` of a column that can be decoded. */
typedef struct {
    SchemaElement element;
    size_t chunk; /* its index in a row group, where an unsupported column may have several chunks */
} ParquetColumn;

/* `chunk_count` is how many chunks each row group must have. Nothing in `schema` points into `file`. */
MUST_CHECK bool parquet_schema_read(Arena *arena, const FileMetaData *file, ColumnSchema *schema, size_t *chunk_count,
                                    Error *err);
