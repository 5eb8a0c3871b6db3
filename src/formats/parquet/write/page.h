/* formats/parquet/write/page.h: pages of version 1, compressed with zstd and given a checksum. */
#pragma once

#include "formats/parquet/write/values.h"

#include <zstd.h>

/* Writes pages one after another, on one thread. Starts zeroed. */
typedef struct {
    Buffer body; /* of the next page, to which the caller appends values */
    Buffer levels, packed;
    ZSTD_CCtx *zstd;

    Buffer pages;               /* those that have been written */
    uint64_t uncompressed_size; /* of those, headers included */
    uint64_t entries;           /* of the data pages among them */
} PageWriter;

/* Starts the body of a data page with the levels of `range`, which is whole rows, and counts its entries. */
MUST_CHECK bool page_write_levels(PageWriter *writer, const StoredColumn *column, ValueRange range, size_t *entries,
                                  Error *err);

/* Appends the page to `pages`, and empties `body`. `type` is PAGE_DATA or PAGE_DICTIONARY. */
MUST_CHECK bool page_write(PageWriter *writer, const StoredColumn *column, int type, int encoding, size_t entries,
                           Error *err);

/* Frees all but `pages`. */
void page_writer_finish(PageWriter *writer);
