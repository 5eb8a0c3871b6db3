/* Opens a CSV reader, gives its columns their types, and lays out the records that it decodes. */
#include "formats/csv/reader.h"

#include "batch/verbatim_cells.h"
#include "formats/csv/chunks/header.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/raw_chunks.h"
#include "formats/csv/chunks/seek.h"
#include "formats/csv/chunks/total_row.h"
#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/records/decode.h"
#include "formats/csv/records/infer.h"
#include "formats/csv/records/padding.h"
#include "formats/csv/records/sample.h"
#include "formats/csv/records/watch.h"
#include "formats/csv/tables.h"

static Slot slot(Reader *self, size_t column, FieldUse use)
{
    return cell_slots_add(&((CsvReader *)self)->slots, column, use);
}

static Slot reading_slot(Reader *self, CellReading asked)
{
    return cell_slots_add_reading(&((CsvReader *)self)->slots, asked);
}

static bool set_field(Reader *self, size_t column, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    return cell_slots_set_field(&reader->slots, &reader->output, column, value, record, text, err);
}

static TextForm form(const Reader *self)
{
    const CsvReader *reader = (const CsvReader *)self;
    const CsvFile *file = csv_first_file(reader);
    return (TextForm){file->dialect, file->crlf, source_name(&self->source, reader->first_file), reader->output};
}

static void set_dialect(Reader *self, Dialect dialect)
{
    ((CsvReader *)self)->output = dialect;
}

static uint32_t pass_through(Reader *self, size_t column, size_t count)
{
    CsvReader *reader = (CsvReader *)self;
    CsvPassThrough added = {column, count, reader_add_span(&reader->base, reader->arena, true)};
    *ARENA_PUSH(reader->arena, reader->pass_throughs, reader->pass_through_count) = added;
    return added.offset;
}

static bool heading(Reader *self, size_t column, STRING *cell, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    Buffer *text = &reader->heading;
    size_t size = text->size;
    if (!csv_transcribe(&csv_first_file(reader)->dialect, &reader->output, text, reader->heading_cells[column], err))
        return false;
    *cell = (STRING){text->data + size, text->size - size};
    text->size = size;
    return true;
}

static const VerbatimCells verbatim_cells = {form, set_dialect, pass_through, heading};

static bool cut_chunk(CsvReader *reader, Batch *batch, Error *err)
{
    batch->raw.is_raw = false;
    if (reader->replayed < reader->sampled_count) {
        Batch *early = &reader->sampled[reader->replayed++];
        batch->start = early->start;
        batch->last = early->last;
        batch->is_near_end = early->is_near_end;
        batch->rest.size = 0;
        bool copied = buffer_append(&batch->text, early->text.data, early->text.size, err) &&
                      (!early->rest.size || buffer_append(&batch->rest, early->rest.data, early->rest.size, err));
        batch_free(early);
        return copied;
    }
    if (reader->sample_error.kind) {
        *err = reader->sample_error;
        return false;
    }
    return !reader->rows_to_watch && csv_can_cut_raw(reader) ? csv_cut_raw_chunk(reader, batch, err)
                                                             : csv_cut_whole_rows(reader, batch, err);
}

static bool stitch(Reader *self, Batch *batch, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    if (batch->absent && !csv_settle_direct_chunk(
                             reader, batch, csv_looks_for_padding(reader) || csv_may_end_in_total(reader, batch), err))
        return false;
    return csv_stitch(self, batch, err) && csv_look_for_padding(reader, batch, err) &&
           csv_look_for_total(reader, batch, err);
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    CsvReader *reader = (CsvReader *)self;
    if (!cut_chunk(reader, batch, err))
        return false;
    if (reader->rows_to_watch)
        csv_watch_chunk(reader, batch);
    return true;
}

static void close_reader(Reader *self)
{
    CsvReader *reader = (CsvReader *)self;
    for (size_t i = 0; i < reader->sampled_count; i++)
        batch_free(&reader->sampled[i]);
    buffer_free(&reader->heading);
    buffer_free(&reader->pending);
    buffer_free(&reader->open_row);
    source_close(&self->source);
}

/* Without a header the schema names the columns, unless it uses their own names: c1, c2 and so on. */
static bool name_columns(CsvReader *reader, const Layout *schema, Error *err)
{
    Layout *fields = &reader->base.fields;
    size_t own_names = 0;
    for (size_t i = 0, column; i < schema->leaf_count; i++)
        own_names += field_find_leaf(&reader->index, schema->leaves[i].name, &column) == FIELD_FOUND;
    if (own_names == schema->leaf_count)
        return true;
    if (schema->leaf_count > fields->leaf_count) {
        error_set(err, ERROR_DATA, "the row has %zu cells, but the schema names %zu columns; see -d and --skip",
                  fields->leaf_count, schema->leaf_count);
        reader_locate(&reader->base, (SourcePosition){reader->first_file, reader->line}, err);
        return false;
    }
    for (size_t i = 0; i < schema->leaf_count; i++)
        fields->leaves[i].name = schema->leaves[i].name;
    reader->index = field_index_make(reader->arena, fields->leaves, fields->leaf_count);
    return true;
}

static bool declare_types(CsvReader *reader, const Layout *schema, bool may_lack_columns, Error *err)
{
    if (reader->options.no_header && !name_columns(reader, schema, err))
        return false;
    for (const Leaf *leaf = schema->leaves; leaf < schema->leaves + schema->leaf_count; leaf++) {
        size_t found;
        FieldMatch match = field_find_leaf(&reader->index, leaf->name, &found);
        if (match == FIELD_UNKNOWN && may_lack_columns)
            continue;
        if (match != FIELD_FOUND) {
            field_explain(&reader->index, leaf->name, match, err);
            error_prepend(err, "%s: ", source_name(&reader->base.source, reader->first_file));
            error_append(err, "; if that is not the header, see --no-header, --skip and --from bin");
            return false;
        }
        Leaf *column = &reader->base.fields.leaves[found];
        if (column->type != TYPE_NUMBER)
            return fail(err, ERROR_USAGE, "the schema names column %s twice", quoted(column->name).text);
        column->type = leaf->type;
        column->size = leaf->size;
        column->unit = leaf->unit;
    }
    return true;
}

bool csv_reader_open(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **opened,
                     Error *err)
{
    const TextOptions *options = &request->text;
    const Layout *schema = request->schema;
    CsvReader *reader = ARENA_NEW(arena, CsvReader, 1);
    reader->base = (Reader){.source = source,
                            .limits = request->limits,
                            .decodes_rows = true,
                            .slot = slot,
                            .reading_slot = reading_slot,
                            .set_field = set_field,
                            .next_chunk = next_chunk,
                            .fetch = csv_fetch,
                            .stitch = stitch,
                            .decode = csv_decode,
                            .device_tables = csv_parse_tables,
                            .list_hole = csv_list_hole,
                            .locate = reader_locate_line,
                            .close = close_reader,
                            .row_bytes = csv_row_bytes,
                            .sample = csv_sample,
                            .watch = csv_watch,
                            .infer_types = csv_infer_types,
                            .cells = &verbatim_cells,
                            .seeker = &csv_seeker};
    reader->arena = arena;
    reader->options = *options;
    if (options->escape == options->quote) /* a quote that is doubled needs no option */
        reader->options.escape = MARK_NONE;
    reader->base.source.encoding = options->encoding;
    reader->may_drop_rows = request->role != ROLE_ZIP && !options->is_in_parts;
    reader->files = ARENA_NEW(arena, CsvFile, source.count);
    *opened = &reader->base;
    if (!cell_slots_open(&reader->slots, arena, &reader->base, request, err))
        return false;

    for (size_t i = 0; schema && !request->borrows_schema && i < schema->leaf_count; i++)
        *ARENA_PUSH(arena, wanted.names, wanted.count) = schema->leaves[i].name;
    reader->wanted = wanted;
    while (!reader->base.fields.leaf_count && reader->base.source.opened < source.count)
        if (!csv_start_file(reader, err))
            return false;
    reader->output.newline = csv_first_file(reader)->dialect.newline; /* in case no writer sets a dialect */
    cell_slots_take_fields(&reader->slots);
    return !schema || !reader->base.fields.leaf_count || declare_types(reader, schema, request->borrows_schema, err);
}
