/* formats/csv/grammar/syntax.h: the grammar of CSV text: where rows and cells start and end, and how cells are quoted.
 */
#pragma once

#include "base/buffer.h"
#include "formats/text/quoting.h"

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

/* Splits the row that starts at `at`, storing up to `capacity` cells, quotes and all. Offsets must fit 32 bits.
 *
 *     3" nail,"a ""b""" ,x      cells: [3" nail] ["a ""b""" ] [x]
 *
 * A quote opens only as a cell's first byte. Blanks may follow the one that closes it. */
CsvRow csv_split_row(const Dialect *dialect, const char *text, size_t at, size_t end, Span *cells, size_t capacity);

/* The end of the last whole row of `text`, or of row `max_rows` if that comes first; 0 if no row is whole yet. */
size_t csv_whole_rows(const Dialect *dialect, const char *text, size_t end, size_t max_rows);

/* Sets the error for a row of ROW_OPEN_QUOTE or ROW_TEXT_AFTER_QUOTE. */
void csv_explain_quote(CsvRow row, Error *err);

static inline bool csv_is_quoted(const Dialect *dialect, const uint8_t *text, Span cell)
{
    return cell.length && text[cell.offset] == dialect->quote;
}

/* Narrows a quoted `cell` of `text` to its value. If that holds doubled quotes, it is appended to `text` instead. */
MUST_CHECK bool csv_unquote(const Dialect *dialect, Buffer *text, Span *cell, Error *err);

/* Appends a copy of `cell`, which lies in `text` too, changed just enough to mean the same in another dialect. */
MUST_CHECK bool csv_transcribe(const Dialect *from, const Dialect *to, Buffer *text, Span cell, Error *err);
