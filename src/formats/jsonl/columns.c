#include "formats/jsonl/columns.h"

#include "base/clock.h"
#include "formats/jsonl/chunks.h"
#include "formats/jsonl/decode.h"
#include "formats/text/cells/contents.h"
#include "formats/text/flaw_log.h"
#include "formats/text/type_evidence.h"
#include "schema/field_index.h"

#include <sys/param.h>

enum { FIRST_RECORDS = 1000, MOST_EARLY_BYTES = 32 << 20 };

/* A look at records, one value at a time. */
typedef struct {
    JsonScanner scanner;
    JsonReader *reader;
    uint64_t records; /* so far */
    Buffer room;      /* for a cell that is not spelt as its token is */
    Error error;
    ColumnSample *samples;
    ColumnWatch *watched;
    uint64_t *records_with; /* for each watched column: how many records there were, up to the last that had it */
} Survey;

typedef void Visit(JsonScanner *self, JsonKey *key, Token token);

static Survey survey_make(JsonReader *reader)
{
    return (Survey){.scanner = {.keys = &reader->keys}, .reader = reader};
}

static void ignore_value(JsonScanner *self, JsonKey *key, Token token)
{
    (void)self, (void)key, (void)token;
}

/* Scans the batch's line at `*offset`. If it is valid, a second scan passes its values to `visit`. */
static LineKind survey_line(Survey *survey, const Batch *batch, size_t *offset, Visit *visit, bool learns)
{
    JsonScanner *scanner = &survey->scanner;
    scanner->text = batch->text.data;
    scanner->learning = NULL;
    scanner->visit = ignore_value;
    LineKind kind = json_scan_line(scanner, offset);
    if (kind != LINE_RECORD)
        return kind;
    JsonKeys *keys = &survey->reader->keys;
    scanner->learning = learns ? keys : NULL;
    scanner->visit = visit;
    json_scan_record(scanner, scanner->record);
    survey->records++;
    if (learns && (keys->count == MAX_KEYS || keys->name_bytes > MAX_KEY_BYTES))
        error_set(&survey->error, ERROR_DATA,
                  "the records have %d keys, or %d MiB of them; to keep an object whole, use -t NAME:string", MAX_KEYS,
                  MAX_KEY_BYTES >> 20);
    return kind;
}

/* The cell of a token; empty if it is missing. It lasts until the next call. */
static STRING cell_of(Survey *survey, Token token)
{
    if (!buffer_reset(&survey->room, token_span(token).length, &survey->error))
        return (STRING){(const U8 *)"", 0};
    STRING cell = json_cell(survey->reader, survey->scanner.text, token, survey->room.data);
    cell.length = is_null_text(cell, survey->reader->slots.nulls.set) ? 0 : cell.length;
    return cell;
}

static void note_key(JsonScanner *self, JsonKey *key, Token token)
{
    JsonReader *reader = ((Survey *)self)->reader;
    uint8_t first = self->text[token.offset];
    if (!key->is_seen)
        *ARENA_PUSH(reader->arena, reader->seen_keys, reader->seen_count) = key;
    key->is_seen = true;
    key->has_bool |= first == 't' || first == 'f';
    key->has_other_value |= !strchr("tfn{", first) || (first == '{' && key->is_text);
}

static void add_column(JsonReader *reader, JsonKey *key)
{
    Layout *fields = &reader->base.fields;
    size_t count = fields->leaf_count;
    ScalarType type = key->has_bool && !key->has_other_value ? TYPE_BOOL : TYPE_NUMBER;
    key->column = (uint32_t)count;
    *ARENA_PUSH(reader->arena, reader->column_keys, count) = key;
    *ARENA_PUSH(reader->arena, fields->leaves, fields->leaf_count) =
        (Leaf){.name = (const char *)key->name.bytes, .type = type, .size = type == TYPE_BOOL ? sizeof(BOOL) : 0};
}

/* A key that has members is no column just because it is sometimes null. */
static void list_columns(JsonReader *reader)
{
    reader->base.fields = (Layout){0};
    reader->column_keys = NULL;
    for (size_t i = 0; i < reader->seen_count; i++) {
        JsonKey *key = reader->seen_keys[i];
        if (key->has_bool || key->has_other_value || !key->has_members)
            add_column(reader, key);
    }
}

static JsonKey *declared_key(JsonReader *reader, const Leaf *leaf, Error *err)
{
    JsonKey *key =
        json_key_add(&reader->keys, &reader->keys.root, (STRING){(const U8 *)leaf->name, strlen(leaf->name)});
    if (!key)
        error_set(err, ERROR_USAGE, "JSON Lines may have at most %d keys", MAX_KEYS);
    return key;
}

static bool declare_types(JsonReader *reader, const Layout *schema, bool adds_columns, Error *err)
{
    Layout *fields = &reader->base.fields;
    FieldIndex index = field_index_make(reader->arena, fields->leaves, fields->leaf_count);
    for (const Leaf *leaf = schema->leaves; leaf < schema->leaves + schema->leaf_count; leaf++) {
        size_t found = fields->leaf_count;
        if (field_find_leaf(&index, leaf->name, &found) != FIELD_FOUND) {
            if (!adds_columns)
                continue;
            if (*field_subscript(leaf->name))
                return fail(err, ERROR_USAGE, "%s: in JSON Lines an array is text, so its elements cannot be declared",
                            quoted(leaf->name).text);
            JsonKey *key = declared_key(reader, leaf, err);
            if (!key)
                return false;
            if (key->has_members)
                return fail(err, ERROR_USAGE, "%s is an object; declare its members, or make it a string",
                            quoted(leaf->name).text);
            if (key->column == NO_COLUMN)
                add_column(reader, key);
            found = key->column;
        }
        fields->leaves[found] =
            (Leaf){.name = fields->leaves[found].name, .type = leaf->type, .size = leaf->size, .unit = leaf->unit};
    }
    return true;
}

/* Learns from the batch's records. `first_bad` gets the error of the first bad line, unless it has one. */
static void learn_keys(Survey *survey, const Batch *batch, Error *first_bad)
{
    SourcePosition place = batch->start;
    for (size_t at = 0; at < batch->text.size && survey->records < FIRST_RECORDS && !survey->error.kind;
         place.position++) {
        LineKind kind = survey_line(survey, batch, &at, note_key, true);
        if (kind == LINE_BAD && !first_bad->kind) {
            json_explain_line(&survey->scanner,
                              survey->reader->may_drop_rows && survey->reader->options.bad_rows == BAD_ROWS_STOP,
                              first_bad);
            reader_locate(&survey->reader->base, place, first_bad);
        }
        if (survey->error.kind)
            reader_locate(&survey->reader->base, place, &survey->error);
        else if (first_bad->kind && !survey->records && survey->reader->options.bad_rows == BAD_ROWS_STOP)
            survey->error = *first_bad; /* the input may not be JSON Lines at all */
    }
}

static bool read_first_records(Survey *survey, Error *first_bad, Error *err)
{
    JsonReader *reader = survey->reader;
    double deadline = 0;
    for (size_t bytes = 0; survey->records < FIRST_RECORDS && bytes < MOST_EARLY_BYTES && !survey->error.kind;) {
        Batch batch = {0};
        if (!json_read_lines(reader, deadline, &batch, &reader->early_error)) {
            batch_free(&batch);
            break;
        }
        learn_keys(survey, &batch, first_bad);
        if (!survey->records && !first_bad->kind &&
            !batch.last) { /* blank lines without end must not fill the memory */
            batch_free(&batch);
            continue;
        }
        *ARENA_PUSH(reader->arena, reader->early, reader->early_count) = batch;
        bytes += batch.text.size + sizeof batch;
        if (batch.last || (deadline && reader->base.source.is_slow && clock_seconds() + 1e-3 >= deadline))
            break;
        deadline = deadline || !survey->records ? deadline : clock_seconds() + 1;
    }
    if (survey->error.kind || reader->early_error.kind == ERROR_SYSTEM ||
        (reader->early_error.kind && !survey->records))
        *err = survey->error.kind ? survey->error : reader->early_error;
    return !err->kind;
}

bool json_find_columns(JsonReader *reader, const InputRequest *request, Error *err)
{
    const Layout *schema = request->schema;
    for (size_t i = 0; schema && i < schema->leaf_count; i++) {
        JsonKey *key = type_is_text(schema->leaves[i].type) ? declared_key(reader, &schema->leaves[i], err) : NULL;
        if (key)
            key->is_text = true;
    }
    Survey survey = survey_make(reader);
    Error first_bad = {0};
    if (err->kind || !read_first_records(&survey, &first_bad, err))
        return false;
    list_columns(reader);
    if (schema && !declare_types(reader, schema, !request->borrows_schema, err))
        return false;
    if (reader->base.fields.leaf_count || (!survey.records && !first_bad.kind))
        return true;
    if (!survey.records)
        *err = first_bad;
    return survey.records && fail(err, ERROR_DATA, "%s: the first records have no keys; declare the columns with -t",
                                  source_name(&reader->base.source, reader->early->start.file));
}

/* Passes the values of the first records to `visit`. */
static void survey_early_chunks(Survey *survey, Visit *visit)
{
    const JsonReader *reader = survey->reader;
    uint64_t most = MIN(FIRST_RECORDS, reader->base.limits.limit);
    for (const Batch *batch = reader->early; batch < reader->early + reader->early_count; batch++)
        for (size_t at = 0; at < batch->text.size && survey->records < most;)
            survey_line(survey, batch, &at, visit, false);
    buffer_free(&survey->room);
}

static void sample_value(JsonScanner *self, JsonKey *key, Token token)
{
    Survey *survey = (Survey *)self;
    if (key->column != NO_COLUMN && leaf_is_untyped(&survey->reader->base.fields.leaves[key->column]))
        cell_sample(&survey->reader->slots, cell_of(survey, token), &survey->samples[key->column]);
}

void json_sample(Reader *self, const bool *awaited, ColumnSample *samples, Error *problem)
{
    (void)awaited;
    Survey survey = survey_make((JsonReader *)self);
    survey.samples = samples;
    survey_early_chunks(&survey, sample_value);
    *problem = survey.error;
}

static void note_any_gap(const Survey *survey, size_t column)
{
    ColumnWatch *shown = &survey->watched[column];
    shown->has_gap_after_value |= shown->has_value && survey->records_with[column] < survey->records;
}

static void watch_value(JsonScanner *self, JsonKey *key, Token token)
{
    Survey *survey = (Survey *)self;
    if (key->column == NO_COLUMN || !survey->watched[key->column].is_watched)
        return;
    note_any_gap(survey, key->column);
    survey->records_with[key->column] = survey->records + 1;
    if (self->text[token.offset] != '[' && self->text[token.offset] != '{') /* [1.5] is no number with a unit */
        cell_watch(&survey->reader->slots, key->column, cell_of(survey, token), &survey->watched[key->column]);
}

void json_watch(Reader *self, ColumnWatch *columns)
{
    Survey survey = survey_make((JsonReader *)self);
    survey.watched = columns;
    survey.records_with = ARENA_NEW(survey.reader->arena, uint64_t, self->fields.leaf_count);
    survey_early_chunks(&survey, watch_value);
    for (size_t column = 0; column < self->fields.leaf_count; column++)
        note_any_gap(&survey, column);
}

static void weigh_value(JsonScanner *self, JsonKey *key, Token token)
{
    Survey *survey = (Survey *)self;
    note_key(self, key, token);
    cell_weigh(&survey->reader->slots, cell_of(survey, token), &key->evidence);
}

static bool weigh_batch(Survey *survey, Batch *batch, Error *err)
{
    JsonReader *reader = survey->reader;
    uint64_t first_row = survey->records;
    batch->flaws.size = 0;
    for (size_t at = 0, line = 0; at < batch->text.size && survey->records < reader->base.limits.limit; line++) {
        LineKind kind = survey_line(survey, batch, &at, weigh_value, true);
        batch->rows = survey->records - first_row;
        *err = survey->error;
        if (err->kind || (kind == LINE_BAD && !json_take_bad_line(reader, &survey->scanner, batch, line, err))) {
            reader_locate(&reader->base, (SourcePosition){batch->start.file, batch->start.position + line}, err);
            return false;
        }
    }
    return !reader->base.flaw_log || flaw_log_add(reader->base.flaw_log, batch, first_row, err);
}

/* This learns from every record, so the schema also has the keys that come late. */
bool json_infer_types(Reader *self, Error *err)
{
    JsonReader *reader = (JsonReader *)self;
    if (!self->fields.leaf_count)
        return fail(err, ERROR_USAGE, "%s has no records to infer a layout from", source_name(&self->source, 0));
    Survey survey = survey_make(reader);
    Batch batch = {0};
    while (!batch.last && survey.records < self->limits.limit && json_next_chunk(self, &batch, err) &&
           json_fetch(self, &batch, err) && json_stitch(self, &batch, err) && weigh_batch(&survey, &batch, err))
        continue;
    batch_free(&batch);
    buffer_free(&survey.room);
    list_columns(reader);
    for (size_t column = 0; column < self->fields.leaf_count; column++)
        evidence_give_type(reader->column_keys[column]->evidence, &self->fields.leaves[column]);
    return !err->kind;
}
