/* format/csv_stages.h: what the parts of the CSV reader ask of one another. */
#pragma once

#include "format/csv_reader.h"

/* csv_cut.c */

/* Reads at least one more byte into `pending`, unless the file ends. Fails if a row of the greatest length allowed,
 * which starts on `line`, is there already. Offsets from `head` stay good. */
MUST_CHECK bool csv_read_more(CsvReader *reader, uint64_t line, Error *err);

MUST_CHECK bool csv_cut_fresh(CsvReader *reader, Batch *batch, Error *err);

static inline const char *csv_uncut(const CsvReader *reader)
{
    return (const char *)reader->pending.data + reader->head;
}

static inline size_t csv_uncut_size(const CsvReader *reader)
{
    return reader->pending.size - reader->head;
}

/* csv_header.c */

/* Opens the next file and moves past its header. The first that is not empty gives the reader its columns. */
MUST_CHECK bool csv_start_file(CsvReader *reader, Error *err);

/* csv_decode.c */

/* Walks the rows of a batch. */
typedef struct {
    const CsvReader *reader;
    const CsvFile *file;
    Batch *batch;
    size_t at, end;
    uint32_t line, next_line; /* of the current row and the next, from the batch's start */
    Span *cells;              /* of the current row, in the file's order */
    bool blank;               /* the row is a kept blank one, whose cells are made up */
} CsvCursor;

MUST_CHECK bool csv_cursor_open(CsvCursor *cursor, const CsvReader *reader, Batch *batch, Error *err);

/* False at the end, or at a bad row, which sets `err`. */
bool csv_cursor_next(CsvCursor *cursor, Error *err);

bool csv_is_null(const CsvOptions *options, const uint8_t *text, Span cell);

/* The text of a column in the current row; empty if it is one of the --null texts. */
MUST_CHECK bool csv_cursor_text(const CsvCursor *cursor, size_t column, Span *text, Error *err);

/* Words ROW_OPEN_QUOTE or ROW_TEXT_AFTER_QUOTE. */
void csv_explain_quote(CsvRow row, Error *err);

/* Parses the `cell` of `text` into a zeroed record. */
MUST_CHECK bool csv_store_value(const CsvReader *reader, const CsvValue *value, NumberStyle style, const Buffer *text,
                                Span cell, uint8_t *record, Error *err);

MUST_CHECK bool csv_decode(const Reader *self, Batch *batch, Error *err);
