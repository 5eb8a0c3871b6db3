/* The Writer that all columnar formats share. Workers turn their rows into arrays. In the write turn those join a queue
 * for each column, from which row groups are cut. A pool of threads encodes the row groups' chunks, and a later write
 * turn writes them. */
#include "formats/columnar/writer/sources.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    GROUP_BYTES = 32 << 20, /* of arrays, at which a row group ends early */
    PENDING_BYTES_PER_THREAD = 4 << 20,
    ARRAY_OVERHEAD = 512, /* about the memory of an array with no values */
};

typedef struct ColumnarWriter ColumnarWriter;

/* Rows of the output, as arrays: those of a batch, those that wait, or a row group. */
typedef struct Table {
    ColumnarWriter *writer;
    struct Table *next;
    uint64_t first_row, rows; /* `first_row` is set only in a row group */
    size_t bytes;             /* of memory, about */
    uint64_t input_rows;      /* how many rows of the input it is the last to need */
    TaskSet encoding;
    OutputChunk *chunks;
    Buffer columns[]; /* the Arrays of each */
} Table;

struct ColumnarWriter {
    Writer base;
    ColumnarOutput *output;
    ColumnSources sources;

    pthread_mutex_t lock;
    Table *unwritten; /* from `encode`, and freed by `flush` if a failure keeps them from `write`; guarded by `lock` */

    /* Touched only in the write turn. */
    TaskPool *pool;
    Table *queue;   /* rows that are in no row group yet */
    Table *pending; /* row groups that are being encoded, oldest first */
    size_t pending_bytes;
    uint64_t rows_cut;    /* that are in row groups */
    uint64_t rows_passed; /* of the input, which the cache has been told of */
};

static size_t column_count(const ColumnarWriter *writer)
{
    return writer->output->schema.column_count;
}

static Table *table_new(ColumnarWriter *writer, Error *err)
{
    Table *table = calloc(1, sizeof *table + column_count(writer) * sizeof(Buffer));
    OutputChunk *chunks = calloc(column_count(writer) + 1, sizeof *chunks);
    if (table && chunks) {
        table->writer = writer;
        table->chunks = chunks;
        return table;
    }
    free(table);
    free(chunks);
    (void)fail_no_memory(err);
    return NULL;
}

static void table_free(Table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < column_count(table->writer); i++) {
        arrays_clear(&table->columns[i]);
        buffer_free(&table->columns[i]);
        buffer_free(&table->chunks[i].bytes);
        buffer_free(&table->chunks[i].facts);
    }
    free(table->chunks);
    free(table);
}

static size_t array_bytes(const ColumnarOutput *output, const ColumnType *type, const Array *array)
{
    const Array *dictionary = array->dictionary;
    size_t each = array->offsets || dictionary ? sizeof(uint32_t) : type->size;
    if (dictionary && dictionary->length && output->expands_dictionaries && !type->dictionary.is_used)
        each += dictionary->offsets ? array_text_size(dictionary) / dictionary->length : type->size;
    return ARRAY_OVERHEAD + array->length * (each + 1) + (array->offsets ? array_text_size(array) : 0);
}

static size_t table_bytes(const Table *table)
{
    const ColumnarOutput *output = table->writer->output;
    size_t bytes = 0;
    for (size_t column = 0; column < column_count(table->writer); column++)
        for (size_t i = 0; i < array_count(&table->columns[column]); i++)
            bytes += array_bytes(output, output->schema.columns[column].type, &arrays_in(&table->columns[column])[i]);
    return bytes;
}

/* Moves the first `values` of the arrays in `from` to the end of `to`. */
static bool move_values(const ColumnType *type, Buffer *from, uint64_t values, Buffer *to, Error *err)
{
    if (!buffer_reserve(to, from->size, err))
        return false;
    Array *next = arrays_in(from), *out = arrays_in(to) + array_count(to);
    for (; values && values >= next->length; values -= next++->length)
        *out++ = *next;
    if (values) {
        *out++ = array_retain(array_slice(type, *next, 0, values));
        *next = array_slice(type, *next, values, next->length - values);
    }
    to->size = (size_t)((uint8_t *)out - to->data);
    if (next != arrays_in(from)) {
        from->size -= (size_t)((uint8_t *)next - from->data);
        memmove(from->data, next, from->size);
    }
    return true;
}

/* Keeps only the table's first `rows`. */
static bool truncate_table(Table *table, size_t rows, Error *err)
{
    bool ok = true;
    for (size_t i = 0; i < column_count(table->writer); i++) {
        const SchemaColumn *column = &table->writer->output->schema.columns[i];
        Buffer *arrays = &table->columns[i], kept = {0};
        uint64_t values = 0;
        for (size_t k = 0; k < array_count(arrays); k++)
            values += arrays_in(arrays)[k].length;
        ok = ok && move_values(column->type, arrays, MIN(values, rows * column->values_per_row), &kept, err);
        arrays_clear(arrays);
        buffer_free(arrays);
        *arrays = kept;
    }
    return ok;
}

static bool encode_chunk(void *context, size_t column, Error *err)
{
    Table *group = context;
    const ColumnarOutput *output = group->writer->output;
    OutputChunk *chunk = &group->chunks[column];
    chunk->column = column;
    chunk->arrays = arrays_in(&group->columns[column]);
    chunk->array_count = array_count(&group->columns[column]);
    if (output->encode_chunk(output, chunk, output->group_rows ? group->writer->pool : NULL, err))
        return true;
    const ColumnSources *sources = &group->writer->sources;
    if (err->kind == ERROR_DATA && chunk->original)
        group_cache_locate(sources->cache, sources->items[column].column, group->first_row, err);
    else if (err->kind == ERROR_DATA)
        error_in_column(err, output->schema.columns[column].name);
    return false;
}

/* Whether a batch's table is a row group as it stands, and so need not wait in the queue. */
static bool is_own_group(const Table *table)
{
    return !table->writer->output->group_rows && table->bytes < GROUP_BYTES;
}

/* The encoded bytes are the address of a Table. */
static bool encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    ColumnarWriter *writer = (ColumnarWriter *)self;
    Table *table = table_new(writer, err);
    if (!table)
        return false;
    pthread_mutex_lock(&writer->lock);
    table->next = writer->unwritten;
    writer->unwritten = table;
    pthread_mutex_unlock(&writer->lock);

    size_t count = rows->kept_count;
    if (!sources_gather_numbers(&writer->sources, rows, table->columns, &out->scratch, err))
        return false;
    bool ok = true;
    for (size_t i = 0; i < column_count(writer); i++) {
        ok &= table->columns[i].size ||
              sources_gather(&writer->sources, i, rows, &count, &table->columns[i], &out->scratch, err);
        if (!ok && err->kind != ERROR_DATA)
            return false;
    }
    table->rows = count;
    table->input_rows = rows->count;
    if (!ok && !truncate_table(table, count, err))
        return false;
    table->bytes = table_bytes(table);
    if ((count && is_own_group(table) && !task_pool_run(NULL, encode_chunk, table, column_count(writer), err)) ||
        !buffer_reset(&out->buffer, sizeof(Table *), err))
        return false;
    out->bytes = (STRING){memcpy(out->buffer.data, (const void *)&table, sizeof(Table *)), sizeof(Table *)};
    out->rows = count;
    return ok;
}

static void pass_input(ColumnarWriter *writer, uint64_t rows)
{
    if (writer->sources.cache)
        group_cache_pass(writer->sources.cache, writer->rows_passed, rows);
    writer->rows_passed += rows;
}

/* Waits for the oldest row group, and writes it unless `sink` is NULL. */
static bool end_pending(ColumnarWriter *writer, Sink *sink, Error *err)
{
    Table *group = writer->pending;
    bool ok = task_pool_wait(writer->pool, &group->encoding, err) &&
              (!sink || writer->output->write_group(writer->output, group->chunks, group->rows, sink, err));
    writer->pending = group->next;
    writer->pending_bytes -= group->bytes;
    pass_input(writer, group->input_rows);
    table_free(group);
    return ok;
}

/* Makes a row group of the first `rows` of the queue, and has it encoded. */
static bool cut_group(ColumnarWriter *writer, uint64_t rows, Sink *sink, Error *err)
{
    Table *queue = writer->queue, *group = table_new(writer, err);
    bool ok = group && (writer->pool || task_pool_open(sink->threads > 1 ? sink->threads : 0, &writer->pool, err));
    size_t copied_bytes = 0;
    for (size_t i = 0; ok && i < column_count(writer); i++) {
        const ColumnSource *source = &writer->sources.items[i];
        const SchemaColumn *column = &writer->output->schema.columns[i];
        OutputChunk *chunk = &group->chunks[i];
        if (writer->sources.copies_chunks && !source->values)
            chunk->original =
                group_cache_original(writer->sources.cache, source->column, writer->rows_cut, &chunk->original_column);
        if (chunk->original)
            copied_bytes = chunk->original->stored_bytes;
        else
            ok = move_values(column->type, &queue->columns[i], rows * column->values_per_row, &group->columns[i], err);
    }
    if (!ok) {
        table_free(group);
        return false;
    }
    group->first_row = writer->rows_cut;
    group->rows = rows;
    group->input_rows = writer->sources.copies_chunks ? rows : 0;
    group->bytes = table_bytes(group) + copied_bytes;
    group->encoding = (TaskSet){encode_chunk, group, .count = column_count(writer)};
    queue->rows -= rows;
    queue->bytes = table_bytes(queue);
    writer->rows_cut += rows;
    writer->pending_bytes += group->bytes;
    Table **end = &writer->pending;
    while (*end)
        end = &(*end)->next;
    *end = group;
    task_pool_add(writer->pool, &group->encoding);
    return true;
}

/* The rows of the next row group, if the queue has them all; else 0. */
static uint64_t full_group_rows(const ColumnarWriter *writer)
{
    const Table *queue = writer->queue;
    if (!queue->rows)
        return 0;
    uint64_t rows = writer->output->group_rows ? writer->output->group_rows : queue->rows;
    if (writer->sources.copies_chunks)
        rows = group_cache_end(writer->sources.cache, writer->rows_cut) - writer->rows_cut;
    else if (queue->bytes >= GROUP_BYTES)
        rows = MIN(rows, howmany(queue->rows, queue->bytes / GROUP_BYTES));
    return queue->rows >= rows ? rows : 0;
}

/* Rows may run ahead of the encoding only as far as it takes to keep the threads busy: new memory is slow to touch. */
static bool must_write_pending(const ColumnarWriter *writer, const Sink *sink)
{
    const Table *oldest = writer->pending;
    size_t spare = sink->threads * (size_t)PENDING_BYTES_PER_THREAD;
    return oldest &&
           (sink->threads < 2 || !writer->output->group_rows || task_pool_is_done(writer->pool, &oldest->encoding) ||
            (oldest->next && writer->pending_bytes > spare) ||
            (writer->queue->bytes > spare && writer->queue->bytes + writer->pending_bytes > GROUP_BYTES + spare));
}

static bool enqueue(ColumnarWriter *writer, Table *table, Sink *sink, Error *err)
{
    if (!writer->queue && !(writer->queue = table_new(writer, err)))
        return false;
    Table *queue = writer->queue;
    for (size_t i = 0; i < column_count(writer); i++) {
        if (!buffer_append(&queue->columns[i], table->columns[i].data, table->columns[i].size, err))
            return false;
        table->columns[i].size = 0;
    }
    queue->rows += table->rows;
    queue->bytes += table->bytes;
    for (uint64_t rows = 1; rows;) {
        if ((rows = full_group_rows(writer)) && !cut_group(writer, rows, sink, err))
            return false;
        while (must_write_pending(writer, sink))
            if (!end_pending(writer, sink, err))
                return false;
    }
    return true;
}

static bool write_table(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    ColumnarWriter *writer = (ColumnarWriter *)self;
    if (!encoded.length)
        return true;
    Table *table, **link = &writer->unwritten;
    memcpy((void *)&table, encoded.bytes, sizeof(Table *));
    pthread_mutex_lock(&writer->lock);
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    pthread_mutex_unlock(&writer->lock);
    if (!writer->sources.copies_chunks)
        pass_input(writer, table->input_rows);
    ColumnarOutput *output = writer->output;
    bool ok = !is_own_group(table) ? enqueue(writer, table, sink, err)
                                   : !table->rows || output->write_group(output, table->chunks, table->rows, sink, err);
    table_free(table);
    return ok;
}

/* `err` is set already if the run has failed. The file is then left without its end, so nobody takes it for whole. */
static bool flush(const Writer *self, Sink *sink, Error *err)
{
    ColumnarWriter *writer = (ColumnarWriter *)self;
    ColumnarOutput *output = writer->output;
    bool ok =
        !err->kind && (!writer->queue || !writer->queue->rows || cut_group(writer, writer->queue->rows, sink, err));
    for (Error later; writer->pending;)
        ok &= end_pending(writer, ok ? sink : NULL, ok ? err : &later);
    if (!ok && output->failure_mark.length && sink->bytes)
        ok &= sink_write(sink, output->failure_mark.bytes, output->failure_mark.length, &(Error){0});
    ok = ok && output->finish(output, sink, err);
    task_pool_close(writer->pool);
    table_free(writer->queue);
    for (Table *table; (table = writer->unwritten); table_free(table))
        writer->unwritten = table->next;
    if (output->close)
        output->close(output);
    return ok;
}

bool columnar_writer_make(const WriterRequest *request, ColumnarOutput *output, Writer **made, Error *err)
{
    ColumnarWriter *writer = ARENA_NEW(request->arena, ColumnarWriter, 1);
    *writer = (ColumnarWriter){{.can_refuse_rows = true, .encode = encode, .write = write_table, .flush = flush},
                               output,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    *made = &writer->base;
    array_memory_prepare();
    return sources_choose(request, output, &writer->sources, &writer->base.layout, err) &&
           (!request->wants_layout || arrange_output_record(&writer->base.layout, err)) &&
           output->start(output, request->arena, &writer->base.header, err);
}
