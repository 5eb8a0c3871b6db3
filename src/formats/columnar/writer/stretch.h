/* formats/columnar/writer/stretch.h: the pages of an input's column that hold the rows to write. */
#pragma once

#include "batch/writer.h"
#include "formats/columnar/reader/group_cache.h"

/* Some rows that lie within one page. It starts zeroed. */
typedef struct {
    size_t first, length;
    size_t kept, kept_count; /* those that are written, as a range of all the kept rows */
    Array values;            /* for the caller to release */
} Stretch;

/* Moves on to the next stretch, which has the length 0 after the last. Only the first `count` kept rows are wanted. It
 * leaves out chunks that are copied, and decodes nothing of a row group that has none of those rows. After a failure,
 * `kept` says how many rows come before it. */
MUST_CHECK bool stretch_next(GroupCache *cache, size_t column, const Rows *rows, size_t count, Stretch *stretch,
                             Error *err);
