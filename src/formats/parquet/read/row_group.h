/* formats/parquet/read/row_group.h: the RowGroup of a Parquet file. */
#pragma once

#include "formats/parquet/read/chunk.h"

MUST_CHECK bool parquet_group_open(ParquetFile *file, const RowGroupMetaData *metadata, RowGroup **opened, Error *err);

/* `stored_chunk_open` on a column of the group. */
MUST_CHECK bool parquet_group_chunk(const RowGroup *group, size_t column, StoredChunk *chunk, Error *err);
