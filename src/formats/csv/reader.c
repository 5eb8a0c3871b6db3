/* Opens a CSV reader, gives its columns their types, and lays out the records that it decodes. */
#include "formats/csv/reader.h"

#include "batch/verbatim_cells.h"
#include "formats/csv/chunks/header.h"
#include "formats/csv/chunks/pending.h"
#include "formats/csv/chunks/raw_chunks.h"
#include "formats/csv/chunks/seek.h"
#include "formats/csv/chunks/total_row.h"
#include "formats/csv/chunks/whole_rows.h"
#include "formats/csv/records/cells.h"
#include "formats/csv/records/decode.h"
#include "formats/csv/records/infer.h"
#include "formats/csv/records/padding.h"
#include "formats/csv/records/sample.h"
#include "formats/csv/records/watch.h"
#include "formats/csv/tables.h"
#include "formats/text/cell_reading.h"

#include <sys/param.h>

static CsvValue new_value(CsvReader *reader, size_t column, FieldUse use)
{
    static const ScalarType untyped_as[USE_COUNT] = {
        [USE_NUMBER] = TYPE_NUMBER,  [USE_NUMBER_IF_ANY] = TYPE_NUMBER, [USE_BITS] = TYPE_I64,
        [USE_TEXT] = TYPE_STRING,    [USE_PRESENCE] = TYPE_BOOL,        [USE_CELL] = TYPE_STRING,
        [USE_VERBATIM] = TYPE_STRING};
    ScalarType type = reader->base.fields.leaves[column].type;
    type = type == TYPE_NUMBER || use >= USE_CELL ? untyped_as[use] : type_is_text(type) ? TYPE_STRING : type;
    Slot slot = {.type = type, .size = type == TYPE_STRING ? sizeof(Span) : (uint32_t)type_size(type)};
    slot.offset = type == TYPE_STRING ? reader_add_span(&reader->base, reader->arena, false)
                                      : reader_add_room(&reader->base, slot.size);
    slot.presence = use == USE_VERBATIM ? NO_FLAG : reader_add_flag(&reader->base);
    slot.is_time = NO_FLAG;
    return (CsvValue){column, use, true, type == TYPE_NUMBER && use == USE_NUMBER, .slot = slot};
}

static Slot slot(Reader *self, size_t column, FieldUse use)
{
    CsvReader *reader = (CsvReader *)self;
    bool is_untyped = self->fields.leaves[column].type == TYPE_NUMBER;
    bool may_be_compared = use == USE_TEXT;
    use = is_untyped && use == USE_CELL ? USE_TEXT : use;
    FieldUse shared = use >= USE_CELL || (is_untyped && use > USE_NUMBER_OR_TIME) ? use : USE_NUMBER;
    size_t *known = &reader->value_of[column][shared];
    if (!*known) {
        CsvValue added = new_value(reader, column, shared);
        *ARENA_PUSH(reader->arena, reader->values, reader->value_count) = added;
        *known = reader->value_count;
    }
    CsvValue *value = &reader->values[*known - 1];
    value->takes_numbers &= !is_untyped || use != USE_TIME;
    value->takes_times &= use != USE_NUMBER;
    value->is_compared |= may_be_compared && value->slot.type == TYPE_STRING;
    reader->compares_text |= value->is_compared;
    if (is_untyped && use == USE_NUMBER_OR_TIME && value->slot.is_time == NO_FLAG)
        value->slot.is_time = reader_add_flag(&reader->base);
    TimeUnit unit = shared == USE_NUMBER ? self->fields.leaves[column].unit : UNIT_NONE;
    if (reader->style.zone && !value->mark && (value->takes_times || unit > UNIT_D))
        value->mark = reader_add_local_time(reader->arena, self, column, value->slot, unit, reader->style.zone);
    return value->slot;
}

static Slot reading_slot(Reader *self, CellReading asked)
{
    CsvReader *reader = (CsvReader *)self;
    for (const CsvValue *value = reader->values; value < reader->values + reader->value_count; value++)
        if (value->reading && cell_readings_agree(value->reading->asked, asked))
            return value->slot;
    uint32_t *spans = ARENA_NEW(reader->arena, uint32_t, asked.field_count);
    for (size_t i = 0; i < asked.field_count; i++)
        spans[i] = slot(self, asked.fields[i], USE_CELL).offset;
    ReadCells *reading = ARENA_NEW(reader->arena, ReadCells, 1);
    *reading = (ReadCells){.asked = asked, .spans = spans};
    Slot added = {.type = TYPE_NUMBER,
                  .offset = reader_add_room(&reader->base, sizeof(NUMBER)),
                  .size = sizeof(NUMBER),
                  .is_time = NO_FLAG};
    added.presence = reader_add_flag(&reader->base);
    *ARENA_PUSH(reader->arena, reader->values, reader->value_count) =
        (CsvValue){.column = asked.fields[0], .takes_numbers = true, .slot = added, .reading = reading};
    if (reader->style.zone && asked.kind == READING_TIME)
        reading->mark =
            reader_add_local_time(reader->arena, self, asked.fields[0], added, UNIT_NONE, reader->style.zone);
    return added;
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

/* Writes `value` as the output would have it, at the end of `text`. */
static bool set_verbatim(const CsvReader *reader, const char *value, uint8_t *slot, Buffer *text, Error *err)
{
    size_t length = strlen(value);
    char *rendered = arena_copy(reader->arena, value, length), *point = strchr(rendered, '.');
    if (point && reader->options.style.decimal_comma &&
        parse_value(TYPE_NUMBER, value, length, &(NUMBER){0}) == PARSE_OK)
        *point = ',';
    if (!buffer_reserve(text, 2 * length + 2, err))
        return false;
    char *start = (char *)text->data + text->size;
    Span cell = {(U32)text->size, (U32)(put_cell_value(&reader->output, start, rendered, length) - start)};
    text->size += cell.length;
    memcpy(slot, &cell, sizeof cell);
    return true;
}

/* On the command line numbers are plain, and a time may be in ISO 8601 whatever the cells' format. */
static CellStyle argument_style(const CsvReader *reader, const char *value)
{
    NUMBER seconds;
    bool is_iso = cell_parse_time_in(reader->style.times, value, strlen(value), &seconds) == PARSE_SYNTAX &&
                  cell_parse_time_in(NULL, value, strlen(value), &seconds) != PARSE_SYNTAX;
    return (CellStyle){.times = is_iso ? NULL : reader->style.times, .zone = reader->style.zone};
}

static bool set_field(Reader *self, size_t column, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    const CsvReader *reader = (const CsvReader *)self;
    Span cell = {(U32)text->size, (U32)strlen(value)};
    if (!buffer_append(text, value, cell.length, err))
        return false;
    if (csv_is_null(reader, text->data, cell))
        cell.length = 0;
    for (FieldUse use = 0; use < USE_COUNT; use++) {
        if (!reader->value_of[column][use])
            continue;
        const CsvValue *used = &reader->values[reader->value_of[column][use] - 1];
        if (use == USE_VERBATIM
                ? !set_verbatim(reader, value, record + used->slot.offset, text, err)
                : !csv_store_value(reader, used, argument_style(reader, value), text, cell, record, err))
            return false;
    }
    for (const CsvValue *used = reader->values; used < reader->values + reader->value_count; used++)
        if (used->reading && !cell_reading_store(used->reading, &used->slot, (CellStyle){.zone = reader->style.zone},
                                                 &reader->nulls, text, record, err))
            return false;
    return true;
}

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
    return csv_stitch(self, batch, err) && csv_look_for_padding((CsvReader *)self, batch, err) &&
           csv_look_for_total((CsvReader *)self, batch, err);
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

static bool plain_numbers_count(const TextOptions *options, const TimeFormat *times)
{
    return !(times && times->number_length) &&
           (options->quote == MARK_NONE || !strchr("0123456789+-.,", options->quote));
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
                            .locate = csv_locate,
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
    reader->style.numbers = options->style;
    reader->style.zone = request->zone;
    reader->nulls = nulls_make(arena, options->nulls, options->style);
    reader->may_drop_rows = request->role != ROLE_ZIP && !options->is_in_parts;
    reader->files = ARENA_NEW(arena, CsvFile, source.count);
    *opened = &reader->base;
    if (options->time_format && !time_format_make(arena, options->time_format, &reader->style.times, err))
        return false;
    reader->plain_numbers_count = plain_numbers_count(options, reader->style.times);

    for (size_t i = 0; schema && !request->borrows_schema && i < schema->leaf_count; i++)
        *ARENA_PUSH(arena, wanted.names, wanted.count) = schema->leaves[i].name;
    reader->wanted = wanted;
    while (!reader->base.fields.leaf_count && reader->base.source.opened < source.count)
        if (!csv_start_file(reader, err))
            return false;
    reader->output.newline = csv_first_file(reader)->dialect.newline; /* in case no writer sets a dialect */
    reader->value_of = arena_alloc(arena, reader->base.fields.leaf_count, sizeof *reader->value_of);
    return !schema || !reader->base.fields.leaf_count || declare_types(reader, schema, request->borrows_schema, err);
}
