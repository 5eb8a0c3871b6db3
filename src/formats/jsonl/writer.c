#include "formats/jsonl/writer.h"

#include "batch/verbatim_cells.h"
#include "formats/jsonl/nesting.h"
#include "formats/jsonl/strings.h"
#include "formats/text/text_writer.h"

#include <stdlib.h>

enum { SHORT_PIECE = 32 };

#define NOT_REPLACED SIZE_MAX

typedef struct {
    TextWriter base;
    const STRING *keys;   /* for each column, such as ,"a": with its comma; SHORT_PIECE bytes can be read at each */
    bool *has_tokens;     /* for each column: its cells come from JSON, as they are spelt there */
    bool has_added_cells; /* --every adds cells to such columns, and those are bare text */

    /* If records keep their bytes, the columns are: any row number, the results of --replace, and the other results.
     * Under --every the input's other fields follow, for the rows that it adds. */
    JsonReader *reader; /* NULL if they do not */
    uint32_t record_offset;
    size_t first_replacing, first_added, added_end;
    const size_t *replacing; /* for each of the input's fields, the column that replaces it, or NOT_REPLACED */
    JsonNesting nesting;     /* of the rows that --every adds; its columns are the writer's */
} JsonWriter;

/* One row on its way into the buffer. */
typedef struct {
    JsonScanner scanner; /* for --replace */
    const JsonWriter *writer;
    const RowTile *tile;
    size_t index, row; /* in the tile, and in its Rows */
    Buffer *buffer;
    Error *err;

    /* For --replace. */
    size_t copied;   /* the offset in the text up to which the record has been written */
    bool *is_placed; /* for each column: the record had a value for it to replace */
    bool has_failed;
} RowWriter;

ALWAYS_INLINE char *put_piece(char *out, STRING piece)
{
    if (piece.length <= SHORT_PIECE)
        memcpy(out, piece.bytes, SHORT_PIECE);
    else
        memcpy(out, piece.bytes, piece.length);
    return out + piece.length;
}

static inline char *put_null(char *out)
{
    return mempcpy(out, "null", sizeof "null" - 1);
}

/* Writes a rendered number or time. nan and inf, the only ones that end in a small letter, become null. */
static inline char *put_number(char *out, STRING cell, bool is_time)
{
    if (!cell.length || cell.bytes[cell.length - 1] >= 'a')
        return put_null(out);
    *out = '"';
    out = put_piece(out + is_time, cell);
    *out = '"';
    return out + is_time;
}

static bool fail_not_utf8(STRING text, Error *err)
{
    return fail(err, ERROR_DATA,
                "%s is not UTF-8, as JSON must be; name the encoding of CSV with --encoding, or leave the column out "
                "with --select",
                excerpt((const char *)text.bytes, text.length).text);
}

/* Appends `key` and a column's value, and leaves room for the row's end. */
ALWAYS_INLINE bool add_value(const RowWriter *row, size_t i, STRING key)
{
    const TextWriter *writer = &row->writer->base;
    const OutputColumn *column = &writer->columns[i];
    const Rows *rows = row->tile->rows;
    Buffer *buffer = row->buffer;
    bool is_text = column_is_text(column), is_string = is_text && rows_has_value(rows, column, row->row);
    bool is_token = is_string && row->writer->has_tokens[i];
    CellValue value = is_token    ? (CellValue){rows_text(rows, column, row->row), MARK_NONE}
                      : is_string ? text_value(&writer->style, column, rows, row->row)
                      : is_text   ? (CellValue){{0}, MARK_NONE}
                                  : (CellValue){rendered_cell(&row->tile->rendered[i], row->index), MARK_NONE};
    if (is_token && row->writer->has_added_cells && value.text.length && !strchr("\"[{", *value.text.bytes))
        is_token = json_is_literal(value.text);
    if (!buffer_reserve(buffer, key.length + (is_token ? 1 : LONGEST_ESCAPE) * value.text.length + sizeof "null}\n",
                        row->err))
        return false;
    char *out = put_piece((char *)buffer->data + buffer->size, key);
    if (is_token)
        out = value.text.length ? mempcpy(out, value.text.bytes, value.text.length) : put_null(out);
    else if (is_string)
        out = json_put_string(out, value, column->type == TYPE_STRING && !column->is_result && value.text.length);
    else
        out = put_number(out, value.text, rows_has_time(rows, column, row->row));
    if (!out) {
        fail_not_utf8(value.text, row->err);
        error_in_column(row->err, column->name);
        return false;
    }
    buffer->size = (size_t)(out - (char *)buffer->data);
    return true;
}

/* `add_value` as a call, for the places where speed matters less. */
static bool add_rare_value(const RowWriter *row, size_t column, STRING key)
{
    return add_value(row, column, key);
}

static void replace_token(JsonScanner *self, JsonKey *key, Token token)
{
    RowWriter *row = (RowWriter *)self;
    size_t column = key->column == NO_COLUMN ? NOT_REPLACED : row->writer->replacing[key->column];
    if (column == NOT_REPLACED || row->has_failed)
        return;
    row->has_failed = !add_rare_value(row, column, (STRING){self->text + row->copied, token.offset - row->copied});
    row->copied = token.offset + token_span(token).length;
    row->is_placed[column] = true;
}

/* Appends the record up to its last value that --replace changes. */
static bool add_replaced_values(RowWriter *row, Span record)
{
    memset(row->is_placed, false, row->writer->first_added);
    if (record.length)
        json_scan_record(&row->scanner, record);
    return !row->has_failed;
}

/* Appends the results of --replace whose keys the record lacks, unless they are missing too. */
static bool add_unplaced_values(const RowWriter *row)
{
    const JsonWriter *writer = row->writer;
    for (size_t i = writer->first_replacing; i < writer->first_added; i++)
        if (!row->is_placed[i] && rows_has_value(row->tile->rows, &writer->base.columns[i], row->row) &&
            !add_rare_value(row, i, writer->keys[i]))
            return false;
    return true;
}

static inline Span record_of(const RowWriter *row)
{
    Span record;
    memcpy(&record, rows_at(row->tile->rows, (Origin){TABLE_RECORDS, row->writer->record_offset}, row->row),
           sizeof record);
    return record;
}

/* Appends a row that has no member. It may be a record with blanks between its braces. */
static bool add_empty_row(const RowWriter *row)
{
    Span record = record_of(row);
    return (record.length ? buffer_append(row->buffer, row->tile->rows->text + record.offset, record.length, row->err)
                          : buffer_append(row->buffer, "{}", 2, row->err)) &&
           buffer_append(row->buffer, "\n", 1, row->err);
}

/* Appends the members of a row that --every has added. */
static bool add_nested_values(const RowWriter *row)
{
    const JsonNesting *nesting = &row->writer->nesting;
    for (size_t i = 0; i < nesting->count; i++)
        if (!add_rare_value(row, nesting->values[i].column, nesting->values[i].lead))
            return false;
    return buffer_append(row->buffer, nesting->end.bytes, nesting->end.length, row->err) &&
           buffer_reserve(row->buffer, sizeof "}\n", row->err);
}

/* Appends the members of the input's record, after a comma, like any other member. */
ALWAYS_INLINE bool add_record(RowWriter *row)
{
    const Rows *rows = row->tile->rows;
    Buffer *buffer = row->buffer;
    Span record = record_of(row);
    if (!record.length && row->writer->has_added_cells)
        return add_nested_values(row);
    size_t start = buffer->size, end = record.offset + record.length - 1, first = record.offset + 1;
    while (record.length && rows->text[first] <= ' ')
        first++;
    record.length = record.length && rows->text[first] != '}' ? record.length : 0;
    row->copied = record.offset;
    if (row->is_placed && !add_replaced_values(row, record))
        return false;
    if (record.length) {
        if (!buffer_reserve(buffer, end - row->copied + sizeof "}\n", row->err))
            return false;
        memcpy(buffer->data + buffer->size, rows->text + row->copied, end - row->copied);
        buffer->size += end - row->copied;
        buffer->data[start] = ',';
    }
    return !row->is_placed || add_unplaced_values(row);
}

/* Every member is written after a comma, and the first comma then becomes the brace. */
ALWAYS_INLINE bool add_row(RowWriter *row)
{
    const JsonWriter *writer = row->writer;
    Buffer *buffer = row->buffer;
    size_t start = buffer->size;
    if (writer->reader && ((writer->first_replacing && !add_rare_value(row, 0, writer->keys[0])) || !add_record(row)))
        return false;
    for (size_t i = writer->first_added; i < writer->added_end; i++)
        if (!add_value(row, i, writer->keys[i]))
            return false;
    if (buffer->size == start)
        return add_empty_row(row);
    buffer->data[start] = '{';
    buffer->data[buffer->size++] = '}';
    buffer->data[buffer->size++] = '\n';
    return true;
}

static bool assemble_rows(const TextWriter *self, RowTile *tile, Buffer *buffer, Error *err)
{
    const JsonWriter *writer = (const JsonWriter *)self;
    RowWriter row = {.writer = writer, .tile = tile, .buffer = buffer, .err = err};
    if (writer->first_replacing < writer->first_added) {
        row.scanner = (JsonScanner){.keys = &writer->reader->keys, .text = tile->rows->text, .visit = replace_token};
        if (!(row.is_placed = malloc(writer->first_added)))
            return fail_no_memory(err);
    }
    bool ok = true;
    for (; row.index < tile->count && buffer->size < PIECE_BYTES; row.index++) {
        size_t row_start = buffer->size;
        row.row = rows_kept_at(tile->rows, tile->first + row.index);
        if (!(ok = add_row(&row))) {
            buffer->size = row_start;
            break;
        }
    }
    tile->count = row.index;
    free(row.is_placed);
    return ok;
}

static bool check_keys_differ(const WriterRequest *request, Error *err)
{
    NameUse *uses = ARENA_NEW(request->arena, NameUse, request->column_count);
    for (size_t i = 0; i < request->column_count; i++)
        uses[i] = (NameUse){request->columns[i].name, i};
    const NameUse *repeat = first_repeated_name(uses, request->column_count);
    return !repeat ||
           fail(err, ERROR_USAGE,
                "two output columns are named %s, and readers of JSON would keep only one; leave them out with "
                "--select, or see --skip and --no-header",
                quoted(repeat->name).text);
}

/* A record that keeps its bytes has keys that are no columns: those of its objects. */
static bool check_objects_stay(const JsonWriter *writer, Error *err)
{
    for (size_t i = 0; writer->reader && i < writer->base.count; i++) {
        const JsonKeys *keys = &writer->reader->keys;
        const char *name = writer->base.columns[i].name;
        const JsonKey *key = json_key_find(keys, &keys->root, (STRING){(const U8 *)name, strlen(name)});
        if (key && key->column == NO_COLUMN && !strchr(name, '.'))
            return fail(err, ERROR_USAGE,
                        "the records have an object named %s, which readers of JSON would lose to the new column of "
                        "that name; rename it, or use --select",
                        quoted(name).text);
    }
    return true;
}

static bool make_keys(const WriterRequest *request, JsonWriter *writer, Error *err)
{
    const Reader *reader = request->reader;
    STRING *keys = ARENA_NEW(request->arena, STRING, writer->base.count);
    writer->keys = keys;
    for (size_t i = 0; i < writer->base.count; i++) {
        const char *own = writer->base.columns[i].name;
        STRING name = {(const U8 *)own, strlen(own)};
        char *key = ARENA_NEW(request->arena, char, LONGEST_ESCAPE *name.length + SHORT_PIECE);
        *key = ',';
        char *end = json_put_string(key + 1, (CellValue){name, MARK_NONE}, false);
        if (!end) {
            fail_not_utf8(name, err);
            error_prepend(err, "the name ");
            if (reader->cells)
                error_prepend(err, "%s: ", reader->cells->form(reader).file_name);
            return false;
        }
        *end++ = ':';
        keys[i] = (STRING){(const U8 *)key, (size_t)(end - key)};
    }
    return true;
}

/* Has the values of each input of JSON Lines pass as they are spelt. Returns whether there is such an input. */
static bool ask_for_tokens(Reader *reader)
{
    bool has_json = false;
    for (size_t i = 0; i < reader_input_count(reader); i++) {
        JsonReader *input = json_reader_of(reader_input(reader, i));
        if (input) {
            has_json = input->gives_tokens = true;
            input->output.quote = MARK_NONE; /* for the cells that --every adds */
        }
    }
    return has_json;
}

/* The main input, if it is JSON Lines and the output has each of its fields, or what replaces it, in its place and
 * under its name. Else NULL. */
static JsonReader *reader_of_kept_records(const WriterRequest *request)
{
    Reader *reader = reader_input(request->reader, 0);
    bool keeps = reader->writes_all_fields && !input_is_zipped(request->input);
    for (size_t i = 0; keeps && i < reader->fields.leaf_count; i++)
        keeps = strcmp(request->columns[request->has_row_number + i].name, reader->fields.leaves[i].name) == 0;
    return keeps ? json_reader_of(reader) : NULL;
}

/* Makes the request's column the writer's next. Returns its index there. */
static size_t bind_next(const WriterRequest *request, size_t index, bool are_bare, JsonWriter *writer)
{
    OutputColumn *column = (OutputColumn *)&writer->base.columns[writer->base.count];
    *column = request->bind_column(request, index);
    writer->has_tokens[writer->base.count] = column->is_verbatim && request->columns[index].has_own_cells;
    column->is_verbatim &= !are_bare;
    return writer->base.count++;
}

static void bind_columns(const WriterRequest *request, JsonWriter *writer)
{
    writer->base.columns = ARENA_NEW(request->arena, OutputColumn, request->column_count);
    JsonReader *reader = reader_of_kept_records(request);
    size_t first_input = request->has_row_number, inputs = reader ? reader->base.fields.leaf_count : 0;
    size_t *replacing = ARENA_NEW(request->arena, size_t, inputs);
    bool are_bare = text_ask_for_values(request, &writer->base.style);
    writer->has_tokens = ARENA_NEW(request->arena, bool, request->column_count);
    writer->has_added_cells = request->input->every;
    if (reader) {
        reader->base.writes_all_fields = false; /* a key that is no column is written all the same */
        writer->reader = reader;
        writer->record_offset = json_pass_records(request->reader);
        writer->replacing = replacing;
        writer->first_replacing = first_input;
    }
    for (size_t i = 0; i < request->column_count; i++) {
        bool is_in_record = i - first_input < inputs, is_computed = request->columns[i].input_field == COMPUTED_COLUMN;
        if (is_in_record)
            replacing[i - first_input] = is_computed ? writer->base.count : NOT_REPLACED;
        if (!is_in_record || is_computed)
            bind_next(request, i, are_bare, writer);
        writer->first_added = is_in_record ? writer->base.count : writer->first_added;
    }
    writer->added_end = writer->base.count;
    for (size_t i = 0; writer->has_added_cells && i < inputs; i++)
        if (replacing[i] == NOT_REPLACED)
            bind_next(request, first_input + i, are_bare, writer);
}

static void nest_added_rows(JsonWriter *writer, JsonReader *reader, Arena *arena)
{
    size_t *columns = ARENA_NEW(arena, size_t, reader->base.fields.leaf_count);
    for (size_t i = 0, next = writer->added_end; i < reader->base.fields.leaf_count; i++)
        columns[i] = writer->replacing[i] == NOT_REPLACED ? next++ : writer->replacing[i];
    writer->nesting = json_nesting(reader);
    for (size_t i = 0; i < writer->nesting.count; i++)
        writer->nesting.values[i].column = columns[writer->nesting.values[i].column];
}

bool json_writer_make(const WriterRequest *request, Writer **made, Error *err)
{
    JsonWriter *writer = ARENA_NEW(request->arena, JsonWriter, 1);
    TextWriter *text = &writer->base;
    *text = (TextWriter){.base.encode = text_encode, .takes_text_from_rows = true, .assemble_rows = assemble_rows};
    bind_columns(request, writer);
    bool has_json_input = ask_for_tokens(request->reader);
    text->style.decimal_comma = false;
    *made = &text->base;
    for (size_t i = 0; i < text->count; i++)
        (*made)->can_refuse_rows |= type_is_text(text->columns[i].type); /* text that is not UTF-8 */
    if (!check_keys_differ(request, err) || !check_objects_stay(writer, err) || !make_keys(request, writer, err) ||
        !text_output_describe(request, !has_json_input, *made, err))
        return false;
    if (writer->reader && writer->has_added_cells)
        nest_added_rows(writer, writer->reader, request->arena);
    (*made)->layout.format = has_json_input ? "jsonl" : NULL;
    return true;
}
