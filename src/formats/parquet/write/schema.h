/* formats/parquet/write/schema.h: how each column of the output is stored. */
#pragma once

#include "formats/parquet/levels.h"
#include "formats/parquet/metadata.h"

/* How values compare, for statistics. */
typedef enum { SORT_NONE, SORT_SIGNED, SORT_UNSIGNED, SORT_FLOAT } SortOrder;

typedef struct {
    const SchemaColumn *column;
    SchemaElement element;
    ThriftList path;
    Levels levels;
    size_t size;    /* the `physical_size` */
    bool is_number; /* else its values are strings of bytes */
    SortOrder order;
} StoredColumn;

typedef struct {
    StoredColumn *columns;
    ThriftList elements, key_values, orders; /* for the FileMetaData */
} StoredSchema;

/* Refuses a type that Parquet cannot hold. */
MUST_CHECK bool stored_schema_make(Arena *arena, const ColumnSchema *schema, StoredSchema *stored, Error *err);

/* Whether the pages of a column that was read from a Parquet file mean the same as pages of `column`. */
bool stored_column_matches(const StoredColumn *column, const SchemaColumn *read);
