/* A chunk has one encoding: a dictionary's indexes if that pays, else differences for integers that lie near their
 * neighbours, else the plain values. One thread tries the dictionary, and then all encode and compress the pages. */
#include "formats/parquet/write/chunk.h"

#include "formats/parquet/encodings/bit_packing.h"
#include "formats/parquet/encodings/delta.h"
#include "formats/parquet/encodings/hybrid.h"
#include "formats/parquet/write/page.h"
#include "formats/parquet/write/range_dictionary.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { PAGE_VALUES = 32768, PAGE_BYTES = 1 << 20, TASK_PAGES = 4 };

typedef struct {
    ValueRange range;
    size_t first_index, index_count; /* with a dictionary: its values, among those of the chunk */
} Page;

/* Writes some consecutive pages, or the dictionary. */
typedef struct {
    PageWriter writer;
    StoredValues values;
    Bounds bounds;
    size_t value_count;
} Task;

typedef struct {
    const StoredColumn *column;
    size_t length; /* nulls included */
    Buffer pages;
    size_t page_count;
    int encoding;
    ChunkDictionary dictionary;
    Buffer indexes; /* a uint32_t for each value */
    Task *tasks;    /* the first is the dictionary's */
} ChunkEncoder;

/* About how many bytes an array's values have. */
static double bytes_of(const ColumnType *type, const Array *array)
{
    const Array *values = array->dictionary ? array->dictionary : array;
    if (!values->offsets || !values->length)
        return (double)array->length * type->size;
    return (double)(values->offsets[values->length] - values->offsets[0]) / (double)values->length *
           (double)array->length;
}

static bool cut_pages(ChunkEncoder *self, const OutputChunk *chunk, Error *err)
{
    const ColumnType *type = self->column->column->type;
    double bytes = 1;
    for (size_t i = 0; i < chunk->array_count; i++) {
        self->length += chunk->arrays[i].length;
        bytes += bytes_of(type, &chunk->arrays[i]);
    }
    size_t per_row = self->column->column->values_per_row;
    size_t most = (size_t)MIN(PAGE_VALUES, PAGE_BYTES * (double)self->length / bytes);
    most = MAX(most / per_row, 1) * per_row;
    ValueRange rest = {.array = chunk->arrays};
    for (size_t done = 0; done < self->length; done += most, self->page_count++) {
        rest.length = MIN(most, self->length - done);
        if (!buffer_append(&self->pages, &(Page){.range = rest}, sizeof(Page), err))
            return false;
        while (rest.length)
            value_range_next(type, &rest);
    }
    return true;
}

/* Tries the delta encoding on the first values, and lowers the most entries that a dictionary may have to match. */
static bool judge_sample(ChunkEncoder *self, const StoredValues *sample, Buffer *scratch, Error *err)
{
    enum { SAMPLE_VALUES = 4096, LEAST_SAMPLE = 256 };
    const StoredColumn *column = self->column;
    size_t count = MIN(sample->count, SAMPLE_VALUES), *most = &self->dictionary.most;
    if ((column->element.type != PHYSICAL_INT32 && column->element.type != PHYSICAL_INT64) || count < LEAST_SAMPLE)
        return true;
    if (!delta_encode(stored_numbers(sample), count, column->size, scratch, err))
        return false;
    double bits = 8.0 * (double)scratch->size / (double)count;
    if (bits <= 7.0 * (double)column->size) {
        self->encoding = ENCODING_DELTA_BINARY_PACKED;
        *most = (size_t)MIN((double)*most, MAX(exp2(bits), LEAST_SAMPLE));
    }
    return true;
}

/* Whether the first `seen` values have so few repeats that the dictionary will end with over half of all. That is so if
 * they are more varied than random picks from 0.6 times as many values as the chunk has. */
static bool is_hopeless(const ChunkEncoder *self, size_t seen)
{
    double choices = 0.6 * (double)self->length, expected = -choices * expm1(-(double)seen / choices);
    return (double)self->dictionary.count > expected + 3 * sqrt((double)seen - expected) + 1;
}

/* Readers take the order of ordered categories from the dictionary, so it starts with those of the arrays. */
static bool add_categories(ChunkEncoder *self, const OutputChunk *chunk, Error *err)
{
    StoredValues *values = &self->tasks[0].values;
    const Array *last = NULL;
    self->dictionary.most = UINT32_MAX;
    for (size_t i = 0; i < chunk->array_count; i++) {
        const Array *categories = chunk->arrays[i].dictionary;
        if (!categories)
            continue;
        size_t known = last && array_starts_with(categories, last) ? last->length : 0;
        last = categories;
        if (!stored_values_fill(values, self->column, (ValueRange){categories, known, categories->length - known},
                                err) ||
            !chunk_dictionary_add(&self->dictionary, self->column, values, &self->indexes, err))
            return false;
        self->indexes.size = 0;
    }
    return true;
}

static Page *pages_of(const ChunkEncoder *self)
{
    return (Page *)self->pages.data;
}

static size_t index_count(const ChunkEncoder *self)
{
    return self->indexes.size / sizeof(uint32_t);
}

/* Numbers the values by their range, if they suit that. */
static bool try_range(ChunkEncoder *self, bool *suits, Error *err)
{
    StoredValues *values = &self->tasks[0].values;
    Buffer *places = &self->indexes;
    if (!stored_values_fill(values, self->column, pages_of(self)->range, err) ||
        !judge_sample(self, values, &self->tasks[0].writer.packed, err) ||
        !buffer_reserve(places, self->length * sizeof(uint32_t), err))
        return false;
    NumberRange range;
    size_t most_places = self->column->element.type == PHYSICAL_DOUBLE ? 2 * self->length : self->dictionary.most;
    *suits = values->count && number_range_start(&range, self->column, values, most_places);
    for (size_t i = 0; *suits && i < self->page_count; i++) {
        Page *page = &pages_of(self)[i];
        if (i && !stored_values_fill(values, self->column, page->range, err))
            return false;
        *page = (Page){page->range, index_count(self), values->count};
        *suits = number_range_add(&range, values, (uint32_t *)places->data + page->first_index);
        places->size += values->count * sizeof(uint32_t);
    }
    places->size = *suits ? places->size : 0;
    return !*suits || number_range_finish(&range, places, &self->dictionary, err);
}

static bool try_hashing(ChunkEncoder *self, bool is_ordered, Error *err)
{
    ChunkDictionary *dictionary = &self->dictionary;
    Task *task = self->tasks;
    for (size_t i = 0; i < self->page_count && !dictionary->is_given_up; i++) {
        Page *page = &pages_of(self)[i];
        page->first_index = index_count(self);
        if ((i == 1 && !buffer_reserve(&self->indexes, (self->length - page->first_index) * sizeof(uint32_t), err)) ||
            !chunk_dictionary_add_range(dictionary, self->column, page->range, &task->values, &self->indexes, err))
            return false;
        page->index_count = index_count(self) - page->first_index;
        dictionary->is_given_up |= !is_ordered && is_hopeless(self, index_count(self));
        if (!is_ordered)
            continue;
        if (!stored_values_fill(&task->values, self->column, page->range, err))
            return false;
        bounds_add(&task->bounds, self->column, &task->values); /* not the entries', since some may be unused */
    }
    return true;
}

static bool choose_encoding(ChunkEncoder *self, const OutputChunk *chunk, Error *err)
{
    const ChunkDictionary *dictionary = &self->dictionary;
    bool is_ordered = self->column->column->type->dictionary.is_ordered, is_sorted = false;
    if (self->column->element.type == PHYSICAL_BOOLEAN || !self->page_count)
        return true;
    self->dictionary.most = self->length / 2;
    if (is_ordered ? !add_categories(self, chunk, err) : self->column->is_number && !try_range(self, &is_sorted, err))
        return false;
    if (!is_sorted && !try_hashing(self, is_ordered, err))
        return false;
    /* Sorted doubles compress so well that they pay with fewer repeats. */
    size_t values = index_count(self),
           most = is_sorted && self->column->element.type == PHYSICAL_DOUBLE ? values * 2 / 3 : values / 2;
    if (!dictionary->is_given_up && dictionary->count && (is_ordered || dictionary->count <= most))
        self->encoding = ENCODING_RLE_DICTIONARY;
    else
        self->tasks[0].bounds = (Bounds){0};
    return true;
}

/* `task` holds the dictionary's entries. */
static void bound_by_entries(const ChunkEncoder *self, Task *task)
{
    bounds_add(&task->bounds, self->column, &task->values);
    if (!task->bounds.nans)
        return;
    task->bounds.nans = 0;
    const uint32_t *indexes = (const uint32_t *)self->indexes.data;
    for (size_t i = 0; i < index_count(self); i++)
        task->bounds.nans += stored_number_is_nan(self->column, stored_numbers(&task->values)[indexes[i]]);
}

static bool write_dictionary(const ChunkEncoder *self, Task *task, Error *err)
{
    const StoredColumn *column = self->column;
    if (!chunk_dictionary_entries(&self->dictionary, column, &task->values, err))
        return false;
    if (!column->column->type->dictionary.is_ordered)
        bound_by_entries(self, task);
    return stored_values_write(&task->values, column, &task->writer.body, err) &&
           page_write(&task->writer, column, PAGE_DICTIONARY, ENCODING_PLAIN, task->values.count, err);
}

static bool write_values(const ChunkEncoder *self, const Page *page, Task *task, Error *err)
{
    Buffer *body = &task->writer.body;
    if (self->encoding == ENCODING_RLE_DICTIONARY) {
        uint8_t width = (uint8_t)MAX(bit_width(self->dictionary.count - 1), 1);
        task->value_count += page->index_count;
        return buffer_append(body, &width, 1, err) &&
               hybrid_encode((const uint32_t *)self->indexes.data + page->first_index, page->index_count, width, body,
                             err);
    }
    StoredValues *values = &task->values;
    if (!stored_values_fill(values, self->column, page->range, err))
        return false;
    task->value_count += values->count;
    bounds_add(&task->bounds, self->column, values);
    return self->encoding == ENCODING_PLAIN
               ? stored_values_write(values, self->column, body, err)
               : delta_encode(stored_numbers(values), values->count, self->column->size, body, err);
}

static bool write_pages(const ChunkEncoder *self, size_t first, Task *task, Error *err)
{
    for (size_t i = first; i < MIN(first + TASK_PAGES, self->page_count); i++) {
        const Page *page = &pages_of(self)[i];
        size_t entries;
        if (!page_write_levels(&task->writer, self->column, page->range, &entries, err) ||
            !write_values(self, page, task, err) ||
            !page_write(&task->writer, self->column, PAGE_DATA, self->encoding, entries, err))
            return false;
    }
    return true;
}

static bool run_task(void *context, size_t index, Error *err)
{
    const ChunkEncoder *self = context;
    Task *task = &self->tasks[index];
    bool ok = index ? write_pages(self, (index - 1) * TASK_PAGES, task, err)
                    : self->encoding != ENCODING_RLE_DICTIONARY || write_dictionary(self, task, err);
    page_writer_finish(&task->writer);
    stored_values_free(&task->values);
    return ok;
}

/* Empties `scratch` into `room`. */
static ThriftList keep_list(Buffer *scratch, size_t count, uint8_t *room)
{
    ThriftList list = {count, {memcpy(room, scratch->data, scratch->size), scratch->size}};
    scratch->size = 0;
    return list;
}

static bool list_encodings(const ChunkEncoder *self, Buffer *scratch, ChunkFacts *facts, Error *err)
{
    bool has_dictionary = self->encoding == ENCODING_RLE_DICTIONARY;
    if ((has_dictionary && !thrift_write_integer(ENCODING_PLAIN, scratch, err)) ||
        !thrift_write_integer(ENCODING_RLE, scratch, err) || !thrift_write_integer(self->encoding, scratch, err))
        return false;
    facts->metadata.encodings = keep_list(scratch, 2 + has_dictionary, facts->encodings);
    PageEncodingStats dictionary = {.page_type = PAGE_DICTIONARY, .encoding = ENCODING_PLAIN, .count = 1};
    PageEncodingStats data = {.page_type = PAGE_DATA, .encoding = self->encoding, .count = (int32_t)self->page_count};
    if ((has_dictionary && !thrift_write(page_encoding_stats_fields, &dictionary, scratch, err)) ||
        !thrift_write(page_encoding_stats_fields, &data, scratch, err))
        return false;
    facts->metadata.encoding_stats = keep_list(scratch, 1 + has_dictionary, facts->encoding_stats);
    return true;
}

static bool join_tasks(const ChunkEncoder *self, size_t task_count, Buffer *bytes, ChunkFacts *facts, Error *err)
{
    ColumnMetaData *metadata = &facts->metadata;
    uint64_t values = 0;
    for (const Task *task = self->tasks; task < self->tasks + task_count; task++) {
        values += task->value_count;
        metadata->num_values += (int64_t)task->writer.entries;
        metadata->total_uncompressed_size += (int64_t)task->writer.uncompressed_size;
        metadata->total_compressed_size += (int64_t)task->writer.pages.size;
        bounds_merge(&facts->bounds, self->column, &task->bounds);
    }
    metadata->present = FIELD(COLUMN_STATISTICS) | FIELD(COLUMN_ENCODING_STATS);
    metadata->codec = PARQUET_ZSTD;
    metadata->data_page_offset = (int64_t)self->tasks[0].writer.pages.size;
    metadata->statistics = bounds_statistics(&facts->bounds, self->column, (uint64_t)metadata->num_values - values);
    bool ok =
        buffer_reserve(bytes, (size_t)metadata->total_compressed_size, err) && list_encodings(self, bytes, facts, err);
    for (const Task *task = self->tasks; ok && task < self->tasks + task_count; task++)
        ok = buffer_append(bytes, task->writer.pages.data, task->writer.pages.size, err);
    return ok;
}

bool chunk_encode(const StoredColumn *column, OutputChunk *chunk, TaskPool *pool, ChunkFacts *facts, Error *err)
{
    ChunkEncoder self = {.column = column, .encoding = ENCODING_PLAIN};
    bool ok = cut_pages(&self, chunk, err);
    size_t task_count = 1 + howmany(self.page_count, TASK_PAGES);
    ok = ok && ((self.tasks = calloc(task_count, sizeof(Task))) || fail_no_memory(err)) &&
         choose_encoding(&self, chunk, err) && task_pool_run(pool, run_task, &self, task_count, err) &&
         join_tasks(&self, task_count, &chunk->bytes, facts, err);
    for (size_t i = 0; self.tasks && i < task_count; i++) {
        page_writer_finish(&self.tasks[i].writer);
        stored_values_free(&self.tasks[i].values);
        buffer_free(&self.tasks[i].writer.pages);
    }
    free(self.tasks);
    buffer_free(&self.pages);
    buffer_free(&self.indexes);
    chunk_dictionary_free(&self.dictionary);
    return ok;
}
