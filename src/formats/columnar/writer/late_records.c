#include "formats/columnar/writer/late_records.h"

#include "batch/format.h"
#include "formats/columnar/decimal.h"
#include "formats/columnar/reader/reader.h"
#include "formats/columnar/writer/stretch.h"

#include <stdlib.h>

/* One worker's records. They last while `encode` goes on with the same rows. */
typedef struct Records {
    const Encoded *owner;
    struct Records *next;
    Buffer records, text, tables;
    Rows rows;   /* the worker's, with these records and their text, and only the kept rows before `error` */
    Error error; /* of a page */
} Records;

typedef struct {
    Writer base;
    const Writer *inner;
    const ColumnarReader *reader;
    size_t table_count;
    pthread_mutex_t lock; /* guards the list */
    Records *workers;
} LateWriter;

static Records *records_of(LateWriter *writer, const Encoded *owner)
{
    pthread_mutex_lock(&writer->lock);
    Records *own = writer->workers;
    while (own && own->owner != owner)
        own = own->next;
    if (!own && (own = calloc(1, sizeof *own))) {
        own->owner = owner;
        own->next = writer->workers;
        writer->workers = own;
    }
    pthread_mutex_unlock(&writer->lock);
    return own;
}

/* With `is_sparse`, only the kept rows are filled. An error lowers the kept count. */
static void fill_column(const ColumnarReader *reader, size_t column, bool is_sparse, Records *own)
{
    Rows *rows = &own->rows;
    Stretch stretch = {0};
    bool ok;
    while ((ok = stretch_next(reader->cache, column, rows, rows->kept_count, &stretch, &own->error)) &&
           stretch.length) {
        FillRequest request = {reader->schema.columns[column].type,
                               &stretch.values,
                               stretch.length,
                               own->records.data + stretch.first * reader->base.stride,
                               &own->text,
                               is_sparse ? rows->kept + stretch.kept : NULL,
                               stretch.kept_count,
                               stretch.first};
        ok = columnar_fill(reader, column, &request, &own->error);
        array_release(&stretch.values);
        if (!ok)
            break;
    }
    rows->kept_count = ok ? rows->kept_count : stretch.kept;
}

static bool fill_records(const LateWriter *writer, const Rows *rows, Records *own, Error *err)
{
    enum { SPARSE_SHARE = 4 }; /* filling one row alone costs about as much as this many in a loop */
    const ColumnarReader *reader = writer->reader;
    size_t stride = reader->base.stride;
    own->tables.size = own->text.size = 0;
    if (!buffer_append(&own->tables, rows->tables, writer->table_count * sizeof(Column), err) ||
        !buffer_reset(&own->records, rows->count * stride, err) || !buffer_reserve(&own->text, 0, err))
        return false;
    bool is_sparse = rows->kept && rows->kept_count < rows->count / SPARSE_SHARE;
    for (size_t i = 0; is_sparse && i < rows->kept_count; i++)
        memset(own->records.data + rows->kept[i] * stride, 0, stride);
    if (!is_sparse)
        memset(own->records.data, 0, own->records.size);
    own->rows = *rows;
    own->error.kind = ERROR_NONE;
    for (size_t column = 0; column < reader->schema.column_count; column++)
        if (reader->first_slots[column])
            fill_column(reader, column, is_sparse, own);
    group_cache_pass(reader->cache, rows->first_row, rows->count);
    Column *tables = (Column *)own->tables.data;
    tables[TABLE_RECORDS] = (Column){.base = own->records.data, .stride = stride};
    own->rows.tables = tables;
    own->rows.text = own->text.data;
    return true;
}

static bool encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    LateWriter *writer = (LateWriter *)self;
    Records *own = records_of(writer, out);
    if (!own)
        return fail_no_memory(err);
    if ((!out->rows && !fill_records(writer, rows, own, err)) ||
        !writer->inner->encode(writer->inner, &own->rows, out, err))
        return false;
    if (!own->error.kind || out->rows < own->rows.kept_count)
        return true;
    *err = own->error;
    return false;
}

static bool write_on(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    const Writer *inner = ((const LateWriter *)self)->inner;
    return inner->write(inner, sink, encoded, err);
}

static bool flush(const Writer *self, Sink *sink, Error *err)
{
    LateWriter *writer = (LateWriter *)self;
    for (Records *own; (own = writer->workers); free(own)) {
        writer->workers = own->next;
        buffer_free(&own->records);
        buffer_free(&own->text);
        buffer_free(&own->tables);
    }
    return !writer->inner->flush || writer->inner->flush(writer->inner, sink, err);
}

static bool finish(const Writer *self, Sink *sink, Error *err)
{
    const Writer *inner = ((const LateWriter *)self)->inner;
    return !inner->finish || inner->finish(inner, sink, err);
}

static const char *note(const Writer *self)
{
    const Writer *inner = ((const LateWriter *)self)->inner;
    return inner->note ? inner->note(inner) : NULL;
}

Reader *late_records_reader(const WriterRequest *request, const Format *format)
{
    ColumnarReader *reader = columnar_reader_of(request->reader);
    if (!reader || format->is_columnar || format->takes_only_numbers || request->keeps_every_row ||
        !request->follows_input || request->input->text.is_in_parts)
        return NULL;
    for (const RequestedColumn *column = request->columns; column < request->columns + request->column_count;
         column++) {
        if (column->input_field == COMPUTED_COLUMN)
            continue;
        const StoredField *stored = reader->base.fields.leaves[column->input_field].stored;
        if (!stored || reader->cache->uses[stored->column].may_change_type ||
            (reader->zone && column_has_clocks(stored->type)) ||
            (format->is_binary && stored->type->kind == COLUMN_DECIMAL && !decimal_fits_number(stored->type)))
            return NULL;
    }
    ColumnarReader *late = memcpy(ARENA_NEW(request->arena, ColumnarReader, 1), reader, sizeof *reader);
    columnar_clear_slots(late);
    late->serves_writer = late->cache->has_writer = true;
    return &late->base;
}

Writer *late_records_writer(Arena *arena, Reader *late, const Writer *inner, size_t table_count)
{
    LateWriter *writer = ARENA_NEW(arena, LateWriter, 1);
    *writer = (LateWriter){
        {inner->header, inner->layout, true, encode, inner->write ? write_on : NULL, flush, finish, .note = note},
        inner,
        (const ColumnarReader *)late,
        table_count,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    return &writer->base;
}
