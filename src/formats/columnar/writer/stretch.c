#include "formats/columnar/writer/stretch.h"

#include <sys/param.h>

bool stretch_next(GroupCache *cache, size_t column, const Rows *rows, size_t count, Stretch *stretch, Error *err)
{
    for (;;) {
        *stretch = (Stretch){stretch->first + stretch->length, .kept = stretch->kept + stretch->kept_count};
        if (stretch->first == rows->count)
            return true;
        uint64_t row = rows->first_row + stretch->first;
        stretch->length = MIN(group_cache_end(cache, row) - row, rows->count - stretch->first);
        stretch->kept_count = rows_kept_before(rows, count, stretch->first + stretch->length) - stretch->kept;
        if (group_cache_original(cache, column, row, &(size_t){0}))
            continue;
        if (stretch->kept_count) {
            bool ok = group_cache_visit(cache, true, column, row, &stretch->length, &stretch->values, err);
            stretch->kept_count = rows_kept_before(rows, count, stretch->first + stretch->length) - stretch->kept;
            return ok;
        }
        group_cache_skip(cache, column, row, stretch->length);
    }
}
