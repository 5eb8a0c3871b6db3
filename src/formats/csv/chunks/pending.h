/* formats/csv/chunks/pending.h: the text that has been read from the current file, but is in no batch yet. */
#pragma once

#include "formats/csv/reader.h"

/* A bad row may be taken for a footer if no more than this follows it in its file. */
enum { FOOTER_BYTES = 2048 };

enum { MAX_ROW_BYTES = MAX_RECORD_BYTES + sizeof "\r\n" - 1 };

static inline const char *csv_pending(const CsvReader *reader)
{
    return (const char *)reader->pending.data + reader->head;
}

static inline size_t csv_pending_size(const CsvReader *reader)
{
    return reader->pending.size - reader->head;
}

/* The pending bytes that are rows, whatever follows: all but the lines that --skip-last may yet take. */
static inline size_t csv_rows_size(const CsvReader *reader)
{
    return csv_pending_size(reader) - reader->withheld;
}

/* As `csv_read_more`, once the file's header has been passed. It keeps `csv_rows_size` true, which may not grow. */
MUST_CHECK bool csv_read_more_rows(CsvReader *reader, uint64_t line, Error *err);

/* As `csv_read_more_rows`, but it waits only a moment, may read nothing, and leaves any error for the next read. */
void csv_read_ahead(CsvReader *reader);

/* Sets `withheld` from the pending text and the current file's dialect. */
void csv_withhold_last_lines(CsvReader *reader);

/* Reads at least one more byte, unless the file ends. Offsets into the pending text stay valid. Fails if that text,
 * which starts on `line`, is already as long as the longest row allowed. */
MUST_CHECK bool csv_read_more(CsvReader *reader, uint64_t line, Error *err);

/* Sets the error for a row past MAX_ROW_BYTES, and returns false. */
bool csv_fail_long_row(const CsvReader *reader, SourcePosition position, Error *err);
