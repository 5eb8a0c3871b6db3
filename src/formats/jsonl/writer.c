#include "formats/jsonl/format.h"

#include "base/inline.h"
#include "base/utf8.h"
#include "batch/verbatim_cells.h"
#include "formats/text/text_writer.h"

#include <stdio.h>

enum { LONGEST_ESCAPE = sizeof "\\u001f" - 1, SHORT_PIECE = 32 };

typedef struct {
    TextWriter base;
    const STRING *keys; /* {"a": and then ,"b": and so on; SHORT_PIECE bytes can be read at each */
} JsonWriter;

/* Signed, so that one comparison finds both control bytes and those past ASCII. */
typedef signed char ByteVector __attribute__((vector_size(16)));

/* How many bytes at the chunk's start stand for themselves. */
static inline size_t plain_length(ByteVector bytes, int doubled)
{
    ByteVector special =
        (ByteVector)((bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == (signed char)doubled));
    U64 halves[2];
    memcpy(halves, &special, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? sizeof(U64) + (size_t)__builtin_ctzll(halves[1]) / 8
                       : sizeof bytes;
}

static char *put_escape(char *out, uint8_t byte)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *found = memchr(special, byte, sizeof special - 1);
    if (!found)
        return out + sprintf(out, "\\u%04x", byte);
    out[0] = '\\';
    out[1] = letters[found - special];
    return out + 2;
}

/* Writes the rest of a string, a character at a time. */
static char *put_characters(char *out, const uint8_t *at, const uint8_t *end, int doubled)
{
    while (at < end) {
        at += *at == doubled;
        uint32_t code;
        size_t length = utf8_read(at, (size_t)(end - at), &code);
        if (!length)
            return NULL;
        if (code < ' ' || code == '"' || code == '\\')
            out = put_escape(out, *at++);
        else
            while (length--)
                *out++ = (char)*at++;
    }
    *out = '"';
    return out + 1;
}

/* Writes a JSON string, or returns NULL if it is not UTF-8. With `has_slack`, bytes past its end may be read. */
ALWAYS_INLINE char *put_string(char *out, CellValue value, bool has_slack)
{
    const uint8_t *at = value.text.bytes;
    size_t left = value.text.length, plain = sizeof(ByteVector);
    *out++ = '"';
    while (plain == sizeof(ByteVector) && (has_slack || left >= sizeof(ByteVector))) {
        ByteVector bytes;
        memcpy(&bytes, at, sizeof bytes);
        memcpy(out, &bytes, sizeof bytes);
        plain = plain_length(bytes, value.doubled);
        if (plain >= left) {
            out[left] = '"';
            return out + left + 1;
        }
        at += plain, out += plain, left -= plain;
    }
    return put_characters(out, at, left ? at + left : at, value.doubled);
}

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

/* Appends a key and its value, and leaves room for the row's end. */
ALWAYS_INLINE bool add_member(const JsonWriter *writer, const RowTile *tile, size_t index, size_t i, Buffer *buffer,
                              Error *err)
{
    const OutputColumn *column = &writer->base.columns[i];
    const Rows *rows = tile->rows;
    size_t row = rows_kept_at(rows, tile->first + index);
    bool is_text = column_is_text(column), is_string = is_text && rows_has_value(rows, column, row);
    CellValue value = is_string
                          ? text_value(&writer->base.style, column, rows, row)
                          : (CellValue){is_text ? (STRING){0} : rendered_cell(&tile->rendered[i], index), MARK_NONE};
    if (!buffer_reserve(buffer, writer->keys[i].length + LONGEST_ESCAPE * value.text.length + sizeof "null}\n", err))
        return false;
    char *out = put_piece((char *)buffer->data + buffer->size, writer->keys[i]);
    out = is_string ? put_string(out, value, column->type == TYPE_STRING && !column->is_result && value.text.length)
                    : put_number(out, value.text, rows_has_time(rows, column, row));
    if (!out) {
        fail_not_utf8(value.text, err);
        error_in_column(err, column->name);
        return false;
    }
    buffer->size = (size_t)(out - (char *)buffer->data);
    return true;
}

static bool assemble_rows(const TextWriter *self, RowTile *tile, Buffer *buffer, Error *err)
{
    size_t index = 0;
    for (; index < tile->count && buffer->size < PIECE_BYTES; index++) {
        size_t row_start = buffer->size;
        for (size_t i = 0; i < self->count; i++) {
            if (!add_member((const JsonWriter *)self, tile, index, i, buffer, err)) {
                buffer->size = row_start;
                tile->count = index;
                return false;
            }
        }
        buffer->data[buffer->size++] = '}';
        buffer->data[buffer->size++] = '\n';
    }
    tile->count = index;
    return true;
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

static bool make_keys(const WriterRequest *request, STRING *keys, Error *err)
{
    const Reader *reader = request->reader;
    for (size_t i = 0; i < request->column_count; i++) {
        STRING name = {(const U8 *)request->columns[i].name, strlen(request->columns[i].name)};
        char *key = ARENA_NEW(request->arena, char, LONGEST_ESCAPE *name.length + SHORT_PIECE);
        *key = i ? ',' : '{';
        char *end = put_string(key + 1, (CellValue){name, MARK_NONE}, false);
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

static bool make_writer(const WriterRequest *request, Writer **made, Error *err)
{
    TextOutput output = text_output_of_values(request);
    output.style.decimal_comma = false;
    STRING *keys = ARENA_NEW(request->arena, STRING, output.count);
    JsonWriter *writer = ARENA_NEW(request->arena, JsonWriter, 1);
    *writer =
        (JsonWriter){{{.encode = text_encode}, output.style, output.columns, output.count, true, assemble_rows}, keys};
    *made = &writer->base.base;
    for (size_t i = 0; i < output.count; i++)
        (*made)->can_refuse_rows |= type_is_text(output.columns[i].type); /* text that is not UTF-8 */
    return check_keys_differ(request, err) && make_keys(request, keys, err) &&
           text_output_describe(request, true, *made, err);
}

const Format jsonl_format = {
    .name = "jsonl",
    .title = "JSON Lines",
    .extensions = {".jsonl"},
    .make_writer = make_writer,
    .verbatim = VERBATIM_UNTYPED, /* JSON has types, so a declared column is parsed */
};
