/* formats/parquet/read/page.h: a stored page as an Array. Any thread may call these. */
#pragma once

#include "formats/parquet/read/chunk.h"

MUST_CHECK bool dictionary_page_decode(const StoredChunk *chunk, Array *dictionary, Error *err);

/* `dictionary` is the chunk's, or empty. `first` is the index of the page's first value, counted from the start of any
 * row. The array has a value for each element of a list, even of a list that is null. */
MUST_CHECK bool data_page_decode(const StoredChunk *chunk, const StoredPage *page, const Array *dictionary,
                                 size_t first, Array *values, Error *err);
