#include "plan/notes/by_note.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SAMPLED_ROWS = 100000, LEAST_ROWS = 4, RARITY = 10 };

bool by_note_plan(Job *job, Value shares_run, const char *isa, RowCounter **shared, Error *err)
{
    return row_counter_plan(job, shares_run, SAMPLED_ROWS, isa, shared, err);
}

const char *by_note_text(Arena *arena, const RowCounter *shared, uint64_t rows_read)
{
    uint64_t sampled = MIN(rows_read, SAMPLED_ROWS);
    if (!shared || sampled < LEAST_ROWS || shared->count > sampled / RARITY)
        return NULL;
    return arena_printf(arena,
                        "with -k, only %" PRIu64 " of %s%" PRIu64
                        " rows have a neighbour with the same key; if the keys are interleaved, --by may be meant",
                        shared->count, rows_read > sampled ? "the first " : "", sampled);
}
