/* formats/csv/stages.h: what the parts of the CSV reader ask of one another. */
#pragma once

#include "formats/csv/reader.h"
#include "formats/csv/tokens.h"

enum { MAX_ROW_BYTES = MAX_RECORD_BYTES + sizeof "\r\n" - 1 };

/* csv_cut.c */

/* Reads at least one more byte into `pending`, unless the file ends. Fails if a row of the greatest length allowed,
 * which starts on `line`, is there already. Offsets from `head` stay good. */
MUST_CHECK bool csv_read_more(CsvReader *reader, uint64_t line, Error *err);

MUST_CHECK bool csv_cut_fresh(CsvReader *reader, Batch *batch, Error *err);

size_t csv_count_lines(const CsvDialect *dialect, const char *text, size_t size);

/* Whether `csv_survey` can find the ends of that file's batches. */
bool csv_can_survey(const CsvReader *reader, size_t file);

/* Words the error, and returns false. */
bool csv_fail_long_row(const CsvReader *reader, SourcePosition place, Error *err);

static inline const char *csv_uncut(const CsvReader *reader)
{
    return (const char *)reader->pending.data + reader->head;
}

static inline size_t csv_uncut_size(const CsvReader *reader)
{
    return reader->pending.size - reader->head;
}

/* csv_share.c */

bool csv_can_share(CsvReader *reader);
MUST_CHECK bool csv_cut_share(CsvReader *reader, Batch *batch, Error *err);
MUST_CHECK bool csv_fetch(const Reader *self, Batch *batch, Error *err);
MUST_CHECK bool csv_join(Reader *self, Batch *batch, Error *err);

/* csv_preamble.c */

/* Refuses another format, and moves past a byte order mark, a `sep=` line and the lines of --skip. */
MUST_CHECK bool csv_skip_preamble(CsvReader *reader, Error *err);

/* Finds the dialect of the row at `at` from the bytes outside its quotes. False if the row has not all been read. */
bool csv_recognise_dialect(const CsvReader *reader, size_t at, CsvFile *file);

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

bool csv_is_null(const CsvReader *reader, const uint8_t *text, Span cell);

/* The text of a column in the current row; empty if it is one of the --null texts. */
MUST_CHECK bool csv_cursor_text(const CsvCursor *cursor, size_t column, Span *text, Error *err);

/* Words ROW_OPEN_QUOTE or ROW_TEXT_AFTER_QUOTE. */
void csv_explain_quote(CsvRow row, Error *err);

/* Parses the `cell` of `text` into a zeroed record. */
MUST_CHECK bool csv_store_value(const CsvReader *reader, const CsvValue *value, CellStyle style, const Buffer *text,
                                Span cell, uint8_t *record, Error *err);

/* These take the cursor's current cells. */
MUST_CHECK bool csv_decode_value(const CsvCursor *cursor, const CsvValue *value, uint8_t *record, Error *err);
MUST_CHECK bool csv_decode_stretch(const CsvCursor *cursor, const CsvStretch *stretch, uint8_t *record, Error *err);

/* Whether neighbouring cells are in the output's order and dialect already. */
static inline bool csv_passes_as_it_lies(const CsvCursor *cursor)
{
    int separator = cursor->file->dialect.separator;
    return separator == cursor->reader->output.separator && separator != CSV_BLANKS && !cursor->file->order &&
           !cursor->blank;
}

MUST_CHECK bool csv_decode(const Reader *self, Batch *batch, Error *err);

/* csv_tile.c */

/* Adds the next tile's rows to the batch, and moves the cursor past them. If any is unusual or wrong, it adds none and
 * returns false. `tile` is scratch. */
bool csv_decode_tile(CsvCursor *cursor, CsvTile *tile);
