#include "formats/csv/grammar/syntax.h"

#include "kernels/text/cell_text.h"

#include <csv.h>

/* A tab that separates cells is no blank. */
static bool is_padding(const Dialect *dialect, uint8_t byte)
{
    return is_blank_byte(byte) && (byte != dialect->separator || byte == MARK_BLANKS);
}

static size_t skip_blanks(const Dialect *dialect, const uint8_t *text, size_t at, size_t end)
{
    while (at < end && is_padding(dialect, text[at]))
        at++;
    return at;
}

/* Moves past the quote that closes the one at `*at`. False if there is none. */
static inline bool skip_quoted(const Dialect *dialect, const uint8_t *text, size_t *at, size_t end, uint32_t *lines)
{
    for (size_t i = *at + 1; i < end; i++) {
        if (text[i] == dialect->quote && (++i == end || text[i] != dialect->quote)) {
            *at = i;
            return true;
        }
        i += text[i] == dialect->escape && i + 1 < end;
        *lines += text[i] == dialect->newline;
    }
    *at = end;
    return false;
}

static inline size_t find_cell_end(const Dialect *dialect, const uint8_t *text, size_t at, size_t end)
{
    int separator = dialect->separator, other = separator == MARK_BLANKS ? '\t' : separator, newline = dialect->newline;
    while (at < end && text[at] != separator && text[at] != newline && text[at] != other)
        at++;
    return at;
}

size_t csv_cell_end(const Dialect *dialect, const uint8_t *text, size_t at, size_t end)
{
    if (at < end && text[at] == dialect->quote)
        skip_quoted(dialect, text, &at, end, &(uint32_t){0});
    return find_cell_end(dialect, text, at, end);
}

static CsvRow end_row(CsvRow row, size_t at, size_t end)
{
    row.terminated = at < end;
    row.lines += row.terminated;
    row.next = at + row.terminated;
    return row;
}

CsvRow csv_split_row(const Dialect *dialect, const char *chars, size_t at, size_t end, Span *cells, size_t capacity)
{
    const uint8_t *text = (const uint8_t *)chars;
    if (at < end && text[at] == dialect->comment) {
        const uint8_t *newline = memchr(text + at, dialect->newline, end - at);
        return end_row((CsvRow){.kind = ROW_COMMENT}, newline ? (size_t)(newline - text) : end, end);
    }
    CsvRow row = {.kind = ROW_CELLS};
    size_t count = 0, filled = 0, row_start = at;
    for (bool more = true; more; at += more) {
        if (dialect->separator == MARK_BLANKS || dialect->trims)
            at = skip_blanks(dialect, text, at, end);
        size_t start = at;
        bool is_quoted = at < end && text[at] == dialect->quote;
        bool closed = !is_quoted || skip_quoted(dialect, text, &at, end, &row.lines);
        size_t after_quote = at;
        at = find_cell_end(dialect, text, at, end);
        more = at < end && text[at] != dialect->newline;
        size_t stop = at;
        while (!more && stop > after_quote && text[stop - 1] == '\r')
            stop--;
        while (dialect->trims && stop > after_quote && is_blank_byte(text[stop - 1]))
            stop--;
        if (is_quoted && row.kind == ROW_CELLS && (!closed || skip_blanks(dialect, text, after_quote, stop) < stop))
            row = (CsvRow){.kind = closed ? ROW_TEXT_AFTER_QUOTE : ROW_OPEN_QUOTE, .cells = count, .lines = row.lines};
        if (dialect->separator == MARK_BLANKS && start == stop)
            continue;
        if (count < capacity)
            cells[count] = (Span){(U32)start, (U32)(stop - start)};
        count++;
        filled += stop - start;
    }
    if (row.kind == ROW_CELLS) {
        row.cells = count;
        if (!filled ||
            (count == 1 && capacity != 1 && skip_blanks(dialect, text, row_start, end) == row_start + filled))
            row.kind = ROW_BLANK;
    }
    return end_row(row, at, end);
}

size_t csv_whole_rows(const Dialect *dialect, const char *text, size_t end, size_t max_rows)
{
    size_t at = 0;
    if (max_rows == SIZE_MAX) {
        /* Up to the first quote, every line is a row. */
        const char *quote = dialect->quote == MARK_NONE ? NULL : memchr(text, dialect->quote, end);
        const char *newline = memrchr(text, dialect->newline, quote ? (size_t)(quote - text) : end);
        at = newline ? (size_t)(newline - text) + 1 : 0;
    }
    for (size_t rows = 0; rows < max_rows; rows++) {
        CsvRow row = csv_split_row(dialect, text, at, end, NULL, 0);
        if (!row.terminated)
            break;
        at = row.next;
    }
    return at;
}

bool csv_advise_on_quotes(const Dialect *dialect, STRING row, Error *err)
{
    bool is_escaped = false, is_padded = false, starts_cell = true;
    for (size_t at = 0; at < row.length; at++) {
        bool is_quote = at && row.bytes[at] == dialect->quote;
        is_escaped |= is_quote && row.bytes[at - 1] == '\\' && dialect->escape == MARK_NONE;
        is_padded |= is_quote && starts_cell && is_padding(dialect, row.bytes[at - 1]) && !dialect->trims &&
                     dialect->separator != MARK_BLANKS;
        starts_cell = row.bytes[at] == dialect->separator || (starts_cell && is_padding(dialect, row.bytes[at]));
    }
    if (is_padded)
        error_append(err, "; a blank before a quote keeps it from opening the cell, unless you use --trim");
    if (is_escaped)
        error_append(err, "; if a backslash makes a quote plain text, use --escape '\\'");
    return is_padded || is_escaped;
}

void csv_explain_quote(const Dialect *dialect, CsvRow row, STRING text, Error *err)
{
    error_set(err, ERROR_DATA, "cell %zu %s", row.cells + 1,
              row.kind == ROW_OPEN_QUOTE ? "opens a quote that is never closed" : "has text after its closing quote");
    const U8 *line_end = row.kind == ROW_OPEN_QUOTE ? memchr(text.bytes, dialect->newline, text.length) : NULL;
    if (!csv_advise_on_quotes(dialect, line_end ? text_between(text.bytes, line_end) : text, err))
        error_append(err, "; if quotes are plain text here, use --quote none%s",
                     dialect->escape == MARK_NONE ? "" : " in place of --escape");
}

static bool has_escape(const Dialect *dialect, const uint8_t *text, Span cell)
{
    return dialect->escape != MARK_NONE && memchr(text + cell.offset, dialect->escape, cell.length);
}

/* libcsv knows no escapes. The caller has made room. */
static void append_unescaped(const Dialect *dialect, Buffer *text, Span cell)
{
    for (const uint8_t *at = text->data + cell.offset + 1, *end = at + cell.length - 2; at < end; at++) {
        at += *at == dialect->quote || *at == dialect->escape;
        text->data[text->size++] = *at;
    }
}

/* The caller has made room. */
static void append_value(void *value, size_t length, void *context)
{
    Buffer *text = context;
    memcpy(text->data + text->size, value, length);
    text->size += length;
}

static bool append_undoubled(const Dialect *dialect, Buffer *text, Span cell, Error *err)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_quote(&parser, (unsigned char)dialect->quote);
    csv_set_delim(&parser, (unsigned char)dialect->separator);
    csv_set_blk_size(&parser, cell.length + 1);
    bool whole = csv_parse(&parser, text->data + cell.offset, cell.length, append_value, NULL, text) == cell.length &&
                 csv_fini(&parser, append_value, NULL, text) == 0;
    csv_free(&parser);
    return whole || fail_no_memory(err); /* the cell is well-formed, so nothing else can fail */
}

bool csv_unquote(const Dialect *dialect, Buffer *text, Span *cell, Error *err)
{
    cell->length = (U32)cell_value((STRING){text->data + cell->offset, cell->length}, dialect->quote).text.length + 2;
    bool is_escaped = has_escape(dialect, text->data, *cell);
    if (!is_escaped && !memchr(text->data + cell->offset + 1, dialect->quote, cell->length - 2)) {
        *cell = (Span){cell->offset + 1, cell->length - 2};
        return true;
    }
    size_t start = text->size;
    if (!buffer_reserve(text, cell->length, err) || (!is_escaped && !append_undoubled(dialect, text, *cell, err)))
        return false;
    if (is_escaped)
        append_unescaped(dialect, text, *cell);
    *cell = (Span){(U32)start, (U32)(text->size - start)};
    return true;
}

/* Quotes are written doubled, never escaped, so most such cells mean the same to a reader that knows no escape. */
static bool transcribe_escaped(const Dialect *from, const Dialect *to, Buffer *text, Span cell, Error *err)
{
    size_t start = text->size;
    if (!csv_unquote(from, text, &cell, err) || !buffer_reserve(text, 2 * (size_t)cell.length + 2, err))
        return false;
    char *out = (char *)text->data + text->size;
    size_t length = (size_t)(put_quoted_cell(to, out, (const char *)text->data + cell.offset, cell.length) - out);
    memmove(text->data + start, out, length);
    text->size = start + length;
    return true;
}

bool csv_transcribe(const Dialect *from, const Dialect *to, Buffer *text, Span cell, Error *err)
{
    if (csv_is_quoted(from, text->data, cell) && has_escape(from, text->data, cell))
        return transcribe_escaped(from, to, text, cell, err);
    if (!buffer_reserve(text, 2 * (size_t)cell.length + 2, err))
        return false;
    const char *bytes = (const char *)text->data + cell.offset;
    char *out = (char *)text->data + text->size;
    bool same_marks = from->separator == to->separator && from->newline == to->newline;
    if (!cell.length || (!same_marks && !csv_is_quoted(from, text->data, cell))) {
        text->size += (size_t)(put_cell_value(to, out, bytes, cell.length) - out);
        return true;
    }
    while (!same_marks && is_blank_byte(bytes[cell.length - 1]))
        cell.length--; /* blanks after the closing quote may be separators now */
    memcpy(out, bytes, cell.length);
    text->size += cell.length;
    return true;
}
