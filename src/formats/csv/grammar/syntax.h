/* formats/csv/grammar/syntax.h: the grammar of CSV text: where rows and cells start and end, and how cells are quoted.
 */
#pragma once

#include "base/buffer.h"
#include "base/utf8.h"
#include "formats/text/quoting.h"

/* The separators that are recognised, in order of preference. */
#define CSV_SEPARATORS "\t;|,"

typedef enum {
    ROW_CELLS,
    ROW_BLANK, /* nothing but separators, or nothing but blanks where more than one cell is expected */
    ROW_COMMENT,
    ROW_OPEN_QUOTE,
    ROW_TEXT_AFTER_QUOTE,
} RowKind;

typedef struct {
    RowKind kind;
    size_t cells;    /* how many cells it has; for the two kinds of bad quote, the index of the bad cell */
    size_t next;     /* where the next row starts */
    uint32_t lines;  /* line ends within it and after it */
    bool terminated; /* false if the text ran out first */
} CsvRow;

static inline bool csv_has_bad_quote(CsvRow row)
{
    return row.kind == ROW_OPEN_QUOTE || row.kind == ROW_TEXT_AFTER_QUOTE;
}

/* Splits the row that starts at `at`, storing up to `capacity` cells, quotes and all. Offsets must fit 32 bits.
 *
 *     3" nail,"a ""b""" ,x      cells: [3" nail] ["a ""b""" ] [x]
 *
 * A quote opens only as a cell's first byte, once any trimming is done. Blanks may follow the one that closes it. */
CsvRow csv_split_row(const Dialect *dialect, const char *text, size_t at, size_t end, Span *cells, size_t capacity);

/* Where the well-formed cell that starts at `at` ends. */
size_t csv_cell_end(const Dialect *dialect, const uint8_t *text, size_t at, size_t end);

/* The end of the last whole row of `text`, or of row `max_rows` if that comes first; 0 if no row is whole yet. */
size_t csv_whole_rows(const Dialect *dialect, const char *text, size_t end, size_t max_rows);

/* If the quotes of a bad `row` look as if they need --trim or --escape, ends the message with that, and returns true.
 */
bool csv_advise_on_quotes(const Dialect *dialect, STRING row, Error *err);

/* Sets the error for a row of ROW_OPEN_QUOTE or ROW_TEXT_AFTER_QUOTE, whose bytes are `text`. */
void csv_explain_quote(const Dialect *dialect, CsvRow row, STRING text, Error *err);

/* The text of a row that ends at `next`, without its line end. */
static inline STRING csv_row_text(const Dialect *dialect, const uint8_t *text, size_t start, size_t next)
{
    next -= next > start && text[next - 1] == dialect->newline;
    while (next > start && text[next - 1] == '\r')
        next--;
    return (STRING){text + start, next - start};
}

/* Whether `row` is a copy of `heading`, as where files have been joined, with or without a byte order mark. An empty
 * `heading` has no copies. */
static inline bool csv_repeats_heading(STRING row, STRING heading)
{
    size_t extra = row.length - heading.length;
    return heading.length && (!extra || (extra == strlen(UTF8_BOM) && memcmp(row.bytes, UTF8_BOM, extra) == 0)) &&
           memcmp(row.bytes + extra, heading.bytes, heading.length) == 0;
}

/* The second and later rows of a header, such as units, without their line ends. */
typedef struct {
    STRING *rows;
    size_t count;
} Subheadings;

static inline bool csv_repeats_subheading(STRING row, Subheadings subheadings)
{
    for (size_t i = 0; i < subheadings.count; i++)
        if (csv_repeats_heading(row, subheadings.rows[i]))
            return true;
    return false;
}

static inline bool csv_is_quoted(const Dialect *dialect, const uint8_t *text, Span cell)
{
    return cell.length && text[cell.offset] == dialect->quote;
}

/* Narrows a quoted `cell` of `text` to its value. If that holds doubled quotes or escapes, it is appended to `text`
 * instead. */
MUST_CHECK bool csv_unquote(const Dialect *dialect, Buffer *text, Span *cell, Error *err);

/* Appends a copy of `cell`, which lies in `text` too, changed just enough to mean the same in another dialect. */
MUST_CHECK bool csv_transcribe(const Dialect *from, const Dialect *to, Buffer *text, Span cell, Error *err);
