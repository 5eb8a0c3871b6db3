#include "format/text_writer.h"

#include "number/iso_time.h"

enum {
    ROW_END_BYTES = sizeof "\"\"\r\n",
    NUMBER_BYTES = FIXED_TEXT_MAX + 2, /* with quotes */
    SHORT_COPY = 32,
    PIECE_BYTES = 16 << 20, /* a long cell may be repeated in every row of a batch */
};

typedef struct {
    Writer base;
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
    bool marks_matter; /* the text of a number or time may need changing or quoting */
} TextWriter;

/* Ends the row that starts at `start`. One of nothing but separators would be skipped as blank when it is read. */
static char *end_row(const TextStyle *style, char *start, char *end)
{
    char *filled = start;
    while (filled < end && (uint8_t)*filled == style->dialect.separator)
        filled++;
    if (filled == end) {
        memmove(start + 2, start, (size_t)(end - start));
        start[0] = start[1] = (char)style->dialect.quote;
        end += 2;
    }
    if (style->crlf)
        *end++ = '\r';
    *end++ = (char)style->dialect.newline;
    return end;
}

static char *put_time(const TextWriter *writer, TimeUnit unit, const uint8_t *value, char *out)
{
    char text[VALUE_TEXT_MAX], *start = writer->marks_matter ? text : out;
    NUMBER time = {0};
    memcpy(&time, value, unit ? sizeof(I64) : sizeof time);
    char *end = unit ? print_timestamp(start, (I64)time.bits, unit) : print_time(start, time);
    return writer->marks_matter ? csv_put_value(&writer->style.dialect, out, text, (size_t)(end - text)) : end;
}

static char *put_number(const TextWriter *writer, const OutputColumn *column, const Rows *rows, size_t row, char *out)
{
    const uint8_t *value = rows_at(rows, column->value, row);
    uint8_t swapped[sizeof(U64)];
    if (column->big_endian) {
        column_copy(&(Column){value, 0, column->size, true}, NULL, 1, swapped, column->size);
        value = swapped;
    }
    if (column->unit || (column->has_times && *rows_at(rows, column->is_time, row)))
        return put_time(writer, column->unit, value, out);
    const TextStyle *style = &writer->style;
    bool fixed = style->precision >= 0 && column->is_result && !type_is_integer(column->type);
    char *end = fixed ? print_fixed(out, column->type, value, style->precision) : print_value(out, column->type, value);
    if (!writer->marks_matter)
        return end;
    char text[FIXED_TEXT_MAX];
    size_t length = (size_t)(end - out);
    for (size_t i = 0; i < length; i++)
        text[i] = style->decimal_comma && out[i] == '.' ? ',' : out[i];
    return csv_put_value(&style->dialect, out, text, length);
}

/* Appends a cell and a separator, and leaves room to end the row. */
static bool put_cell(const TextWriter *writer, const OutputColumn *column, const Rows *rows, size_t row, Buffer *buffer,
                     Error *err)
{
    bool is_text = type_is_text(column->type), has_value = rows_has_value(rows, column, row);
    STRING text = is_text && has_value ? rows_text(rows, column, row) : (STRING){(const U8 *)"", 0};
    if (!buffer_reserve(buffer, 2 * text.length + NUMBER_BYTES + ROW_END_BYTES, err))
        return false;
    char *out = (char *)buffer->data + buffer->size;
    if (is_text && has_value && column->is_verbatim) {
        /* A copy of fixed size is inlined. Both buffers have slack for it. */
        if (text.length <= SHORT_COPY)
            memcpy(out, text.bytes, SHORT_COPY);
        else
            memcpy(out, text.bytes, text.length);
        out += text.length;
    } else if (is_text || !has_value) {
        out = csv_put_value(&writer->style.dialect, out, (const char *)text.bytes, text.length);
    } else {
        out = put_number(writer, column, rows, row, out);
    }
    *out++ = (char)writer->style.dialect.separator;
    buffer->size = (size_t)(out - (char *)buffer->data);
    return true;
}

static bool encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    const TextWriter *writer = (const TextWriter *)self;
    Buffer *buffer = &out->buffer;
    buffer->size = 0;
    size_t done = out->rows;
    for (; done < rows->kept_count && buffer->size < PIECE_BYTES; done++) {
        size_t start = buffer->size, row = rows_kept_at(rows, done);
        for (size_t column = 0; column < writer->count; column++)
            if (!put_cell(writer, &writer->columns[column], rows, row, buffer, err))
                return false;
        char *text = (char *)buffer->data;
        buffer->size = (size_t)(end_row(&writer->style, text + start, text + buffer->size - 1) - text);
    }
    out->bytes = (STRING){buffer->data, buffer->size};
    out->rows = done;
    return true;
}

static STRING join_headings(Arena *arena, const TextStyle *style, const STRING *headings, size_t count)
{
    size_t size = count + ROW_END_BYTES;
    for (size_t i = 0; i < count; i++)
        size += headings[i].length;
    char *start = ARENA_NEW(arena, char, size), *end = start;
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, headings[i].bytes, headings[i].length);
        *end++ = (char)style->dialect.separator;
    }
    return (STRING){(const U8 *)start, count ? (size_t)(end_row(style, start, end - 1) - start) : 0};
}

Writer *text_writer_new(Arena *arena, TextStyle style, const OutputColumn *columns, size_t count,
                        const STRING *headings, size_t heading_count)
{
    static const char number_bytes[] = "0123456789+-.einfa:TZ";
    TextWriter *writer = ARENA_NEW(arena, TextWriter, 1);
    *writer = (TextWriter){
        .base = {.header = join_headings(arena, &style, headings, heading_count), .encode = encode},
        .style = style,
        .columns = columns,
        .count = count,
        .marks_matter = style.decimal_comma || strchr(number_bytes, style.dialect.separator) ||
                        strchr(number_bytes, style.dialect.quote),
    };
    return &writer->base;
}
