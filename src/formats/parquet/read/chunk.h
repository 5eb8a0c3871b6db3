/* formats/parquet/read/chunk.h: where the pages of a column chunk lie. Nothing here decodes them. */
#pragma once

#include "formats/parquet/read/file.h"

#define DECRYPT_ADVICE "have the program that holds its key write a plain copy"

typedef struct {
    uint64_t start, body; /* the offsets in the file of the header, and of what follows that */
    PageHeader header;
} StoredPage;

/* Starts zeroed. */
typedef struct {
    const ParquetFile *file;
    const SchemaColumn *column;
    ColumnMetaData metadata; /* points into the file's footer */
    uint64_t start, end;     /* of its pages */
    bool has_dictionary;
    StoredPage dictionary;
    Buffer pages; /* a StoredPage for each data page that has entries */
} StoredChunk;

/* Reads the chunk's metadata, which is `encoded`, and the headers of its pages. Each must agree with the others, and
 * with the `rows` of the row group. Free `pages` afterwards, even if this fails. */
MUST_CHECK bool stored_chunk_open(StoredChunk *chunk, const ParquetFile *file, size_t column, STRING encoded,
                                  uint64_t rows, Error *err);

/* Replaces the contents of `out` with the page's body as it is stored, and checks its checksum if it has one. */
MUST_CHECK bool stored_page_read(const StoredChunk *chunk, const StoredPage *page, Buffer *out, Error *err);

/* Checks the checksum of every page that has one. */
MUST_CHECK bool stored_chunk_verify(const StoredChunk *chunk, Error *err);

/* Starts the message with the place of the page, and returns false. */
bool fail_in_page(const StoredPage *page, Error *err);

static inline const StoredPage *stored_pages(const StoredChunk *chunk)
{
    return (const StoredPage *)chunk->pages.data;
}

static inline size_t stored_page_count(const StoredChunk *chunk)
{
    return chunk->pages.size / sizeof(StoredPage);
}
