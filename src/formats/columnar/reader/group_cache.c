#include "formats/columnar/reader/group_cache.h"

#include "formats/columnar/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

typedef enum { STEP_WAITING, STEP_RUNNING, STEP_DONE } StepState;

/* The listing of a chunk's pages, or the decoding of one. */
typedef struct {
    StepState state;
    bool has_failed;
    Error *error; /* of a failure; owned, and NULL if there was no memory for it */
} Step;

typedef struct {
    Step decoding;
    uint64_t first, end; /* its rows, counted in the row group */
    uint64_t visits_left;
    Array values;
} Page;

typedef struct {
    unsigned users;
    bool is_copied;
    bool is_wanted; /* all its pages will be asked for, so they may be decoded early */
    Step listing;
    Page *pages;
    size_t page_count;
    size_t next_page; /* no earlier one is left to decode early */
} Chunk;

typedef struct {
    OpenFile *file;
    RowGroup *group;
    GroupPlace place;
    uint64_t passes_left; /* a row for each user, and one for each step that is running */
    Chunk chunks[];
} CachedGroup;

typedef struct {
    uint64_t end;        /* the row after its last */
    CachedGroup *cached; /* NULL once it is closed */
} Entry;

typedef struct {
    bool for_writer;
    CachedGroup *cached;
    size_t column;
    uint64_t row; /* counted in the row group */
} Visit;

void open_file_release(OpenFile *file)
{
    if (!file || --file->references)
        return;
    file->file->close(file->file);
    Arena arena = file->arena;
    arena_free(&arena);
}

static void close_group(const GroupCache *cache, CachedGroup *cached)
{
    for (Chunk *chunk = cached->chunks; chunk < cached->chunks + cache->schema->column_count; chunk++) {
        for (size_t i = 0; i < chunk->page_count; i++) {
            array_release(&chunk->pages[i].values);
            free(chunk->pages[i].decoding.error);
        }
        free(chunk->listing.error);
        free(chunk->pages);
    }
    cached->group->close(cached->group);
    open_file_release(cached->file);
    free(cached);
}

bool group_cache_add(GroupCache *cache, OpenFile *file, RowGroup *group, GroupPlace place, Error *err)
{
    CachedGroup *cached = calloc(1, sizeof *cached + cache->schema->column_count * sizeof(Chunk));
    if (!cached) {
        group->close(group);
        return fail_no_memory(err);
    }
    const ColumnarOutput *output = cache->output;
    *cached = (CachedGroup){file, group, place, place.rows * (cache->has_writer ? 2 : 1)};
    file->references++;
    for (size_t i = 0; i < cache->schema->column_count; i++) {
        const ColumnUse *use = &cache->uses[i];
        Chunk *chunk = &cached->chunks[i];
        chunk->is_copied = use->may_be_copied && place.rows == group->rows &&
                           output->can_copy(output, use->output_column, group, file->columns[i]);
        chunk->users = use->has_slot + (chunk->is_copied ? 0 : use->writers);
        chunk->is_wanted = use->has_slot || (chunk->users && cache->writes_every_row);
    }
    pthread_mutex_lock(&cache->lock);
    bool ok = buffer_append(&cache->entries, &(Entry){place.first_row + place.rows, cached}, sizeof(Entry), err);
    pthread_mutex_unlock(&cache->lock);
    if (!ok)
        close_group(cache, cached);
    return ok;
}

/* From here to `group_cache_visit`, the lock is held on entry and on return. */

static uint64_t end_of(const CachedGroup *cached)
{
    return cached->place.first_row + cached->place.rows;
}

static Entry *entries_end(const GroupCache *cache)
{
    return (Entry *)cache->entries.data + cache->entries.size / sizeof(Entry);
}

/* A long look ahead may keep thousands of small row groups open. */
static Entry *entry_at(const GroupCache *cache, uint64_t row)
{
    Entry *low = (Entry *)cache->entries.data, *high = entries_end(cache) - 1;
    while (low < high) {
        Entry *middle = low + (high - low) / 2;
        if (middle->end <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static CachedGroup *group_at(const GroupCache *cache, uint64_t row)
{
    return entry_at(cache, row)->cached;
}

static void count_passes(GroupCache *cache, CachedGroup *cached, uint64_t passes)
{
    if ((cached->passes_left -= passes))
        return;
    entry_at(cache, cached->place.first_row)->cached = NULL;
    close_group(cache, cached);
    if (2 * ++cache->closed_count * sizeof(Entry) < cache->entries.size)
        return;
    Entry *first = (Entry *)cache->entries.data, *kept = first;
    for (const Entry *entry = first; entry < entries_end(cache); entry++)
        if (entry->cached)
            *kept++ = *entry;
    cache->entries.size = (size_t)(kept - first) * sizeof(Entry);
    cache->closed_count = 0;
}

/* The page that has `row` of the row group. */
static size_t page_at(const Chunk *chunk, uint64_t row)
{
    size_t low = 0, high = chunk->page_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chunk->pages[middle].end <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_pages(const CachedGroup *cached, const Buffer *page_rows, Chunk *chunk, Error *err)
{
    const uint64_t *rows = (const uint64_t *)page_rows->data;
    size_t count = page_rows->size / sizeof *rows, i = 0;
    uint64_t end = 0, least = cached->place.skipped, most = least + cached->place.rows;
    if (!(chunk->pages = calloc(count + 1, sizeof(Page))))
        return fail_no_memory(err);
    for (; i < count && rows[i] <= cached->group->rows - end; end += rows[i++]) {
        uint64_t from = MAX(end, least), to = MIN(end + rows[i], most);
        chunk->pages[i] =
            (Page){.first = end, .end = end + rows[i], .visits_left = from < to ? (to - from) * chunk->users : 0};
    }
    if (i < count || end < cached->group->rows) {
        free(chunk->pages);
        chunk->pages = NULL;
        return fail(err, ERROR_DATA, "its pages hold %s than the %" PRIu64 " rows that it should have",
                    i < count ? "more" : "fewer", cached->group->rows);
    }
    chunk->page_count = count;
    return true;
}

static bool list_pages(const CachedGroup *cached, size_t column, Chunk *chunk, Error *err)
{
    Buffer page_rows = {0};
    bool ok = cached->group->list_pages(cached->group, cached->file->columns[column], &page_rows, err) &&
              make_pages(cached, &page_rows, chunk, err);
    buffer_free(&page_rows);
    return ok;
}

static bool decode_page(const GroupCache *cache, const CachedGroup *cached, size_t column, Page *page, Error *err)
{
    size_t index = (size_t)(page - cached->chunks[column].pages);
    Array values = {0};
    if (!cached->group->decode_page(cached->group, cached->file->columns[column], index, &values, err))
        return false;
    page->values = values;
    return values.length == (page->end - page->first) * cache->schema->columns[column].values_per_row ||
           fail(err, ERROR_DATA, "page %zu has the wrong number of values", index);
}

static size_t decoded_bytes(const ColumnType *type, const Array *values)
{
    return values->length * MAX(type->size, sizeof(uint32_t)) + (values->offsets ? array_text_size(values) : 0);
}

/* Decodes `page`, or if that is NULL lists the chunk's pages, with the lock released. Returns the bytes
 * of the page's values. */
static size_t run_step(GroupCache *cache, CachedGroup *cached, size_t column, Page *page)
{
    Chunk *chunk = &cached->chunks[column];
    Step *step = page ? &page->decoding : &chunk->listing;
    step->state = STEP_RUNNING;
    cached->passes_left++;
    pthread_mutex_unlock(&cache->lock);
    Error error;
    error.kind = ERROR_NONE;
    bool ok = page ? decode_page(cache, cached, column, page, &error) : list_pages(cached, column, chunk, &error);
    size_t bytes = ok && page ? decoded_bytes(cache->schema->columns[column].type, &page->values) : 0;
    Error *kept = ok ? NULL : malloc(sizeof error);
    if (kept)
        *kept = error;
    pthread_mutex_lock(&cache->lock);
    *step = (Step){STEP_DONE, !ok, kept};
    pthread_cond_broadcast(&cache->has_decoded);
    count_passes(cache, cached, 1);
    return bytes;
}

/* Runs a step for the visit's row in another column of the records, or with `for_writer` of the writer, if any is left.
 */
static bool work_beside(GroupCache *cache, const Visit *visit, bool for_writer)
{
    for (size_t column = 0; column < cache->schema->column_count; column++) {
        const Chunk *chunk = &visit->cached->chunks[column];
        bool has_slot = cache->uses[column].has_slot, is_listed = chunk->listing.state == STEP_DONE;
        if (!(for_writer ? chunk->users > has_slot : has_slot) || chunk->listing.has_failed)
            continue;
        Page *page = is_listed ? &chunk->pages[page_at(chunk, visit->row)] : NULL;
        if ((page ? &page->decoding : &chunk->listing)->state == STEP_WAITING) {
            run_step(cache, visit->cached, column, page);
            return true;
        }
    }
    return false;
}

/* Runs the step of the earliest rows that nobody has started on, in `from` or the next few row groups. Returns about
 * how many bytes that has taken, or 0 if there is no such step. */
static size_t work_ahead(GroupCache *cache, const CachedGroup *from)
{
    enum { LISTING_BYTES = 64 << 10 };
    const Entry *first = entry_at(cache, from->place.first_row);
    for (ptrdiff_t i = 0; i <= MAX_GROUPS_AHEAD && i < entries_end(cache) - first; i++) {
        CachedGroup *cached = first[i].cached;
        size_t best = SIZE_MAX;
        Page *best_page = NULL;
        for (size_t column = 0; cached && column < cache->schema->column_count; column++) {
            Chunk *chunk = &cached->chunks[column];
            if (chunk->is_wanted && chunk->listing.state == STEP_WAITING) {
                run_step(cache, cached, column, NULL);
                return LISTING_BYTES;
            }
            if (!chunk->is_wanted || chunk->listing.state == STEP_RUNNING || chunk->listing.has_failed)
                continue;
            Page *page = chunk->pages + chunk->next_page, *end = chunk->pages + chunk->page_count;
            for (; page < end && (page->decoding.state != STEP_WAITING || !page->visits_left); page++)
                chunk->next_page++;
            if (page < end && (!best_page || page->first < best_page->first)) {
                best = column;
                best_page = page;
            }
        }
        if (best_page)
            return LISTING_BYTES + run_step(cache, cached, best, best_page);
    }
    return 0;
}

static void name_chunk(const GroupCache *cache, const CachedGroup *cached, size_t column, Error *err)
{
    error_in_column(err, cache->schema->columns[column].name);
    error_prepend(err, "%s %" PRIu64 ", ", cache->group_title, cached->place.number);
}

/* Has a step done. While another thread is at it, this one does the steps that it will need next, then those that
 * the writer needs unless a filter drops the row, and then some for later rows. */
static bool await_step(GroupCache *cache, const Visit *visit, Page *page, Error *err)
{
    enum { EARLY_BYTES = 2 << 20 }; /* after which a thread starts no more steps for later rows */
    const Step *step = page ? &page->decoding : &visit->cached->chunks[visit->column].listing;
    if (step->state == STEP_WAITING)
        run_step(cache, visit->cached, visit->column, page);
    for (bool has_more = true; has_more && step->state == STEP_RUNNING;)
        has_more = work_beside(cache, visit, visit->for_writer) || work_beside(cache, visit, true);
    for (size_t early = 0, bytes = 1; bytes && early < EARLY_BYTES && step->state == STEP_RUNNING; early += bytes)
        bytes = work_ahead(cache, visit->cached);
    while (step->state == STEP_RUNNING)
        pthread_cond_wait(&cache->has_decoded, &cache->lock);
    if (!step->has_failed)
        return true;
    if (!step->error)
        return fail_no_memory(err);
    *err = *step->error;
    name_chunk(cache, visit->cached, visit->column, err);
    return false;
}

static const SchemaColumn *own_column(const CachedGroup *cached, size_t column)
{
    return &cached->file->file->schema.columns[cached->file->columns[column]];
}

static uint64_t row_within(const CachedGroup *cached, uint64_t row)
{
    return row - cached->place.first_row + cached->place.skipped;
}

static void count_visits(Page *page, uint64_t visits)
{
    if (!(page->visits_left -= visits) && page->decoding.state == STEP_DONE)
        array_release(&page->values);
}

static bool visit_page(GroupCache *cache, const Visit *visit, size_t *rows, Array *values, Error *err)
{
    const SchemaColumn *described = own_column(visit->cached, visit->column);
    Chunk *chunk = &visit->cached->chunks[visit->column];
    if (!await_step(cache, visit, NULL, err))
        return false;
    Page *page = &chunk->pages[page_at(chunk, visit->row)];
    *rows = MIN(*rows, page->end - visit->row);
    if (!await_step(cache, visit, page, err))
        return false;
    *values =
        array_retain(array_slice(described->type, page->values, (visit->row - page->first) * described->values_per_row,
                                 *rows * described->values_per_row));
    count_visits(page, *rows);
    return true;
}

bool group_cache_visit(GroupCache *cache, bool for_writer, size_t column, uint64_t row, size_t *rows, Array *values,
                       Error *err)
{
    pthread_mutex_lock(&cache->lock);
    CachedGroup *cached = group_at(cache, row);
    *rows = MIN(*rows, end_of(cached) - row);
    bool ok = visit_page(cache, &(Visit){for_writer, cached, column, row_within(cached, row)}, rows, values, err);
    pthread_mutex_unlock(&cache->lock);
    return ok;
}

/* Rows that are skipped before the pages are listed go uncounted. A page that has some then lasts as its row group
 * does. */
void group_cache_skip(GroupCache *cache, size_t column, uint64_t row, uint64_t rows)
{
    pthread_mutex_lock(&cache->lock);
    CachedGroup *cached = group_at(cache, row);
    Chunk *chunk = &cached->chunks[column];
    row = row_within(cached, row);
    for (uint64_t skipped; rows && chunk->listing.state == STEP_DONE && !chunk->listing.has_failed;
         row += skipped, rows -= skipped) {
        Page *page = &chunk->pages[page_at(chunk, row)];
        skipped = MIN(rows, page->end - row);
        count_visits(page, skipped);
    }
    pthread_mutex_unlock(&cache->lock);
}

const ColumnType *group_cache_type(GroupCache *cache, size_t column, uint64_t row)
{
    pthread_mutex_lock(&cache->lock);
    const ColumnType *type = own_column(group_at(cache, row), column)->type;
    pthread_mutex_unlock(&cache->lock);
    return type;
}

uint64_t group_cache_end(GroupCache *cache, uint64_t row)
{
    pthread_mutex_lock(&cache->lock);
    uint64_t end = end_of(group_at(cache, row));
    pthread_mutex_unlock(&cache->lock);
    return end;
}

RowGroup *group_cache_original(GroupCache *cache, size_t column, uint64_t row, size_t *original_column)
{
    pthread_mutex_lock(&cache->lock);
    const CachedGroup *cached = group_at(cache, row);
    RowGroup *group = cached->chunks[column].is_copied ? cached->group : NULL;
    *original_column = cached->file->columns[column];
    pthread_mutex_unlock(&cache->lock);
    return group;
}

void group_cache_locate(GroupCache *cache, size_t column, uint64_t row, Error *err)
{
    pthread_mutex_lock(&cache->lock);
    const CachedGroup *cached = group_at(cache, row);
    name_chunk(cache, cached, column, err);
    error_prepend(err, "%s: ", cached->file->name);
    pthread_mutex_unlock(&cache->lock);
}

void group_cache_pass(GroupCache *cache, uint64_t row, uint64_t rows)
{
    pthread_mutex_lock(&cache->lock);
    for (uint64_t passed; rows; row += passed, rows -= passed) {
        CachedGroup *cached = group_at(cache, row);
        passed = MIN(rows, end_of(cached) - row);
        count_passes(cache, cached, passed);
    }
    pthread_mutex_unlock(&cache->lock);
}

void group_cache_close(GroupCache *cache)
{
    for (size_t i = 0; i < cache->entries.size / sizeof(Entry); i++) {
        CachedGroup *cached = ((Entry *)cache->entries.data)[i].cached;
        if (cached)
            close_group(cache, cached);
    }
    buffer_free(&cache->entries);
}
