/* formats/parquet/read/file.h: an open Parquet file. Only its footer is held in memory. */
#pragma once

#include "formats/columnar/input.h"
#include "formats/parquet/metadata.h"

extern const ColumnarInput parquet_input;

typedef struct {
    ColumnarFile base;
    const Source *source;
    size_t index; /* among the source's files */
    int fd;
    uint64_t origin;   /* the offset in `fd` from which the file's own offsets count */
    uint64_t data_end; /* where the footer starts */
    uint64_t rows;
    Buffer footer;
    size_t chunk_count;     /* of each row group */
    Choice *orders;         /* for each chunk of a row group: the order of its statistics, if the file gives any */
    ByteCursor next_groups; /* the row groups that are still to be given, in `footer` */
} ParquetFile;

/* Replaces the contents of `out`. The range must lie within the file. Any thread may call it. */
MUST_CHECK bool parquet_file_read(const ParquetFile *file, uint64_t offset, size_t size, Buffer *out, Error *err);
