/* Opens a columnar reader, and cuts row groups into batches. */
#include "formats/columnar/reader/reader.h"

#include "batch/format.h"
#include "schema/field_index.h"

#include <inttypes.h>
#include <sys/param.h>

static const uint64_t MAX_FILE_ROWS = UINT64_C(1) << 48; /* so that sums of rows cannot overflow */

static double row_bytes(const Reader *self)
{
    enum { LEAST_ROW_BYTES = 8 }; /* with few slots, a batch's results and arrays should still fit the cache */
    return (double)MAX(self->stride, LEAST_ROW_BYTES);
}

/* Puts those of the group's rows that are to be read in the cache, and in line for batches. */
static bool cache_group(ColumnarReader *reader, RowGroup *group, Error *err)
{
    size_t file = reader->base.source.opened - 1;
    uint64_t start = reader->file_rows, number = reader->next_group++;
    if (group->rows > MAX_FILE_ROWS - start) {
        group->close(group);
        return fail(err, ERROR_DATA, "%s %" PRIu64 " claims more rows than can be counted", reader->input->group_title,
                    number);
    }
    reader->file_rows += group->rows;
    uint64_t first = MAX(start, file == reader->first.file ? reader->first.position : 0),
             end = MIN(reader->file_rows, file == reader->end.file ? reader->end.position : UINT64_MAX),
             rows = MIN(end - MIN(first, end), reader->base.limits.limit - reader->rows_cached);
    reader->has_ended = (file == reader->end.file && end == reader->end.position) ||
                        reader->rows_cached + rows == reader->base.limits.limit;
    if (!rows) {
        group->close(group);
        return true;
    }
    RowSpan span = {{file, first}, rows, (uint64_t)((double)group->stored_bytes * (double)rows / (double)group->rows)};
    if (!group_cache_add(reader->cache, reader->file, group,
                         (GroupPlace){number, first - start, reader->rows_cached, rows}, err))
        return false;
    if (first == (file == reader->first.file ? reader->first.position : 0))
        reader->row_zeros[file] = reader->rows_cached - first;
    reader->rows_cached += rows;
    reader->ahead[reader->ahead_count++] = span;
    return true;
}

/* Opens the next row group, or moves on to the next file. */
static bool advance(ColumnarReader *reader, Error *err)
{
    Source *source = &reader->base.source;
    if (!reader->file) {
        reader->has_ended = source->opened == source->count || source->opened > reader->end.file;
        return reader->has_ended || columnar_open_file(reader, source->opened, err);
    }
    if (!reader->file->columns && !columnar_match_columns(reader, false, err))
        return false;
    RowGroup *group = NULL;
    if (!reader->file->file->next_group(reader->file->file, &group, err) ||
        (group && !cache_group(reader, group, err))) {
        columnar_name_file(reader, err);
        return false;
    }
    if (!group) {
        if (reader->file->file->note && !reader->base.note) {
            snprintf(reader->note, sizeof reader->note, "%s: %s", reader->file->name, reader->file->file->note);
            reader->base.note = reader->note;
        }
        open_file_release(reader->file);
        reader->file = NULL;
    }
    return true;
}

/* A file with an index is read by position, so its row groups cost little until they are decoded. Opening some
 * early gives work to threads that would wait for a page. */
static bool may_open_early(const ColumnarReader *reader)
{
    return reader->ahead_count < MAX_GROUPS_AHEAD && reader->file && reader->file->file->has_index;
}

/* A batch that spans whole pages has one worker decode them, use them while they are in its cache, and free them, and
 * no other waits for it. That outweighs small batches if a writer keeps few rows of many columns. So it does if records
 * are narrow, unless there are so many threads that some would have no batch. */
static size_t most_batch_rows(const ColumnarReader *reader)
{
    enum { USUAL_PAGE_ROWS = 1 << 17, COLUMNS_PER_STEP = 4, NARROW_BYTES = 32, NARROW_STEPS = 8, FEW_THREADS = 4 };
    const ReadLimits *limits = &reader->base.limits;
    if (limits->batch_rows)
        return limits->batch_rows;
    size_t rows = (size_t)((double)limits->batch_bytes / row_bytes(&reader->base)) + 1, columns = 0;
    for (size_t i = 0; !reader->cache->writes_every_row && i < reader->schema.column_count; i++)
        columns += reader->cache->uses[i].writers > 0;
    bool is_narrow = reader->input->has_slow_pages && reader->base.stride <= NARROW_BYTES && limits->batches_ahead &&
                     limits->batches_ahead <= FEW_THREADS;
    size_t steps = MAX(howmany(columns, COLUMNS_PER_STEP), is_narrow ? NARROW_STEPS : 1);
    return MAX(rows, MIN(rows * steps, USUAL_PAGE_ROWS));
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    while (!reader->later_error.kind && !reader->has_ended && (!reader->ahead_count || may_open_early(reader)))
        advance(reader, &reader->later_error);
    batch->start = (SourcePosition){self->source.opened - 1, reader->file_rows};
    batch->rows = 0;
    if (reader->ahead_count) {
        RowSpan *span = reader->ahead;
        size_t most = most_batch_rows(reader);
        uint64_t batches = howmany(span->rows, most), bytes = span->stored_bytes / batches;
        batch->start = span->start;
        batch->rows = self->limits.batch_rows ? MIN(span->rows, most) : howmany(span->rows, batches);
        self->source.bytes += bytes;
        self->source.stored_bytes += bytes;
        self->next_row += batch->rows;
        *span = (RowSpan){{span->start.file, span->start.position + batch->rows},
                          span->rows - batch->rows,
                          span->stored_bytes - bytes};
        if (!span->rows)
            memmove(span, span + 1, --reader->ahead_count * sizeof *span);
    } else if (reader->later_error.kind) {
        *err = reader->later_error;
        return false;
    }
    batch->last = reader->has_ended && !reader->ahead_count && !reader->later_error.kind;
    return true;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    error_prepend(err, "%s: record %" PRIu64 ": ", source_name(&self->source, position.file), position.position);
}

/* The first file gave the types. Opening the others checks that theirs are the same. */
static bool infer_types(Reader *self, Error *err)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    while (self->source.opened < self->source.count)
        if (!columnar_open_file(reader, self->source.opened, err) || !columnar_match_columns(reader, true, err))
            return false;
    return true;
}

static void close_reader(Reader *self)
{
    ColumnarReader *reader = (ColumnarReader *)self;
    group_cache_close(reader->cache);
    for (size_t i = 0; reader->categories && i < reader->schema.column_count; i++)
        categories_free(&reader->categories[i]);
    open_file_release(reader->file);
    source_close(&self->source);
}

ColumnarReader *columnar_reader_of(Reader *reader)
{
    return reader->close == close_reader ? (ColumnarReader *)reader : NULL;
}

/* Applies -t or -s. A column whose type they change is read as its text would be in CSV. */
static bool declare_types(ColumnarReader *reader, const InputRequest *request, Error *err)
{
    const Layout *schema = request->schema;
    Layout *fields = &reader->base.fields;
    FieldIndex index = field_index_make(reader->arena, fields->leaves, fields->leaf_count);
    for (const Leaf *declared = schema->leaves; declared < schema->leaves + schema->leaf_count; declared++) {
        size_t found;
        FieldMatch match = field_find_leaf(&index, declared->name, &found);
        if (match == FIELD_UNKNOWN && request->borrows_schema)
            continue;
        if (match != FIELD_FOUND) {
            field_explain(&index, declared->name, match, err);
            columnar_name_file(reader, err);
            return false;
        }
        Leaf *leaf = &fields->leaves[found];
        const StoredField *stored = &reader->stored[found];
        reader->cache->uses[stored->column].may_change_type = reader->base.source.count > 1;
        bool becomes_string =
            declared->type == TYPE_STRING && (stored->type->kind != COLUMN_TEXT || stored->type->dictionary.is_used);
        if (leaf->type != declared->type || leaf->unit != declared->unit || becomes_string)
            *leaf = (Leaf){.name = leaf->name, .type = declared->type, .size = declared->size, .unit = declared->unit};
    }
    return true;
}

bool columnar_reader_open(Arena *arena, const InputRequest *request, Source source, const ColumnarInput *input,
                          Reader **opened, Error *err)
{
    ColumnarReader *reader = ARENA_NEW(arena, ColumnarReader, 1);
    *reader = (ColumnarReader){.base = {.source = source,
                                        .limits = request->limits,
                                        .decodes_rows = true,
                                        .slot = columnar_slot,
                                        .reading_slot = columnar_reading_slot,
                                        .set_field = columnar_set_field,
                                        .next_chunk = next_chunk,
                                        .decode = columnar_decode,
                                        .locate = locate,
                                        .close = close_reader,
                                        .row_bytes = row_bytes,
                                        .infer_types = infer_types,
                                        .seeker = &columnar_seeker},
                               .arena = arena,
                               .input = input,
                               .zone = request->zone,
                               .cache = ARENA_NEW(arena, GroupCache, 1),
                               .row_zeros = ARENA_NEW(arena, uint64_t, source.count),
                               .end = {SIZE_MAX, 0}};
    *reader->cache = (GroupCache){&reader->schema, input->group_title, .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .has_decoded = PTHREAD_COND_INITIALIZER};
    *opened = &reader->base;
    array_memory_prepare();
    if (!columnar_open_file(reader, 0, err))
        return false;
    Layout *fields = &reader->base.fields;
    reader->stored = stored_fields(arena, &reader->schema, &fields->leaf_count);
    fields->leaves = ARENA_NEW(arena, Leaf, fields->leaf_count);
    for (size_t i = 0; i < fields->leaf_count; i++)
        fields->leaves[i] = stored_field_leaf(&reader->stored[i]);
    reader->cache->uses = ARENA_NEW(arena, ColumnUse, reader->schema.column_count);
    reader->categories = ARENA_NEW(arena, Categories, reader->schema.column_count);
    for (size_t i = 0; i < reader->schema.column_count; i++)
        reader->categories[i] = (Categories){.lock = PTHREAD_MUTEX_INITIALIZER};
    columnar_clear_slots(reader);
    return !request->schema || declare_types(reader, request, err);
}

bool columnar_check_input(const InputRequest *request, Error *err)
{
    const TextOptions *text = &request->text;
    const struct {
        bool is_given;
        const char *name;
    } options[] = {{text->skip_lines, "--skip"},
                   {text->skip_last, "--skip-last"},
                   {text->header_rows, "--header-rows"},
                   {text->encoding, "--encoding"},
                   {text->time_format, "--time-format"},
                   {text->nulls.count, "--null"},
                   {text->bad_rows != BAD_ROWS_STOP, "--bad-rows"},
                   {text->escape != MARK_NONE, "--escape"},
                   {text->trims, "--trim"}};
    if (request->header_bytes != NO_HEADER_BYTES)
        return fail(err, ERROR_USAGE, "--header-bytes is for binary records, but this is read as %s",
                    request->format->title);
    for (size_t i = 0; request->role == ROLE_ALONE && i < COUNT_OF(options); i++) /* another member may be text */
        if (options[i].is_given)
            return fail(err, ERROR_USAGE, "%s is for CSV input, but this is read as %s", options[i].name,
                        request->format->title);
    return true;
}
