/* Opens a reader of JSON Lines, and lays out the records that it decodes. */
#include "formats/jsonl/reader.h"

#include "batch/verbatim_cells.h"
#include "formats/jsonl/chunks.h"
#include "formats/jsonl/columns.h"
#include "formats/jsonl/decode.h"
#include "formats/jsonl/strings.h"
#include "formats/text/text_output.h"

static void use_column(JsonReader *reader, size_t column)
{
    JsonKey *key = reader->column_keys[column];
    key->place = key->place ? key->place : reader->place_count++;
}

static Slot slot(Reader *self, size_t column, FieldUse use)
{
    JsonReader *reader = (JsonReader *)self;
    use_column(reader, column);
    return cell_slots_add(&reader->slots, column, use);
}

static Slot reading_slot(Reader *self, CellReading asked)
{
    JsonReader *reader = (JsonReader *)self;
    for (size_t i = 0; i < asked.field_count; i++)
        use_column(reader, asked.fields[i]);
    return cell_slots_add_reading(&reader->slots, asked);
}

static TextForm form(const Reader *self)
{
    const JsonReader *reader = (const JsonReader *)self;
    return (TextForm){dialect_of_options(&reader->options), false, source_name(&self->source, 0), reader->output};
}

static void set_dialect(Reader *self, Dialect dialect)
{
    ((JsonReader *)self)->output = dialect;
}

static uint32_t pass_through(Reader *self, size_t column, size_t count)
{
    JsonReader *reader = (JsonReader *)self;
    if (!count)
        return reader->record_offset = reader_add_span(self, reader->arena, true);
    for (size_t i = 0; i < count; i++)
        use_column(reader, column + i);
    JsonPassThrough added = {column, count, reader_add_span(&reader->base, reader->arena, true)};
    *ARENA_PUSH(reader->arena, reader->pass_throughs, reader->pass_through_count) = added;
    return added.offset;
}

static bool heading(Reader *self, size_t column, STRING *cell, Error *err)
{
    (void)err;
    JsonReader *reader = (JsonReader *)self;
    STRING name = reader->column_keys[column]->name;
    char *out = ARENA_NEW(reader->arena, char, 2 * name.length + 2);
    *cell = (STRING){(const U8 *)out,
                     (size_t)(put_cell_value(&reader->output, out, (const char *)name.bytes, name.length) - out)};
    return true;
}

static const VerbatimCells verbatim_cells = {form, set_dialect, pass_through, heading};

/* Writes a value from the command line as JSON, at the end of `text`: a number or a word if it is one, else a string.
 */
static bool set_token(const char *value, uint8_t *slot, Buffer *text, Error *err)
{
    size_t length = strlen(value);
    if (!buffer_reserve(text, LONGEST_ESCAPE * length + sizeof "\"\"", err))
        return false;
    char *start = (char *)text->data + text->size, *end = stpcpy(start, value);
    if (length && !json_is_literal((STRING){(const U8 *)value, length}))
        end = json_put_string(start, (CellValue){{(const U8 *)value, length}, MARK_NONE}, false);
    if (!end)
        return fail(err, ERROR_DATA, "%s is not UTF-8, as JSON must be", quoted(value).text);
    Span token = {(U32)text->size, (U32)(end - start)};
    text->size += token.length;
    memcpy(slot, &token, sizeof token);
    return true;
}

static bool set_field(Reader *self, size_t column, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    const JsonReader *reader = (const JsonReader *)self;
    const CellSlot *verbatim = cell_slots_find(&reader->slots, column, USE_VERBATIM);
    return cell_slots_set_field(&reader->slots, &reader->output, column, value, record, text, err) &&
           (!verbatim || !reader->gives_tokens || set_token(value, record + verbatim->slot.offset, text, err));
}

static void close_reader(Reader *self)
{
    JsonReader *reader = (JsonReader *)self;
    for (size_t i = 0; i < reader->early_count; i++)
        batch_free(&reader->early[i]);
    buffer_free(&reader->pending);
    source_close(&self->source);
}

JsonReader *json_reader_of(Reader *reader)
{
    return reader->close == close_reader ? (JsonReader *)reader : NULL;
}

bool json_reader_open(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **opened,
                      Error *err)
{
    (void)wanted;
    JsonReader *reader = ARENA_NEW(arena, JsonReader, 1);
    source.encoding = request->text.encoding;
    *reader = (JsonReader){.base = {.source = source,
                                    .limits = request->limits,
                                    .decodes_rows = true,
                                    .column_advice = "; a key that the first records lack must be declared with -t",
                                    .slot = slot,
                                    .reading_slot = reading_slot,
                                    .set_field = set_field,
                                    .next_chunk = json_next_chunk,
                                    .fetch = json_fetch,
                                    .stitch = json_stitch,
                                    .decode = json_decode,
                                    .locate = reader_locate_line,
                                    .close = close_reader,
                                    .row_bytes = json_row_bytes,
                                    .sample = json_sample,
                                    .watch = json_watch,
                                    .infer_types = json_infer_types,
                                    .cells = &verbatim_cells,
                                    .seeker = &json_seeker},
                           .arena = arena,
                           .options = request->text,
                           .may_drop_rows = request->role != ROLE_ZIP && !request->text.is_in_parts,
                           .keys = {.arena = arena},
                           .place_count = 1,
                           .record_offset = NO_FLAG,
                           .output = dialect_of_options(&request->text)};
    *opened = &reader->base;
    if (!cell_slots_open(&reader->slots, arena, &reader->base, request, err) ||
        !json_find_columns(reader, request, err))
        return false;
    cell_slots_take_fields(&reader->slots);
    return true;
}
