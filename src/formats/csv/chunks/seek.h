/* formats/csv/chunks/seek.h: the CSV side of row_map.h. Each function works within one regular file. */
#pragma once

#include "formats/csv/reader.h"

/* Takes the files in order. */
MUST_CHECK bool csv_reader_extent(CsvReader *reader, size_t file, Extent *extent, Error *err);

/* Makes the reader go on from `offset` in `file`. If that comes before its first columns, they are moved there. */
MUST_CHECK bool csv_reader_resume(CsvReader *reader, size_t *file, uint64_t *offset, Error *err);

/* Moves `*offset` on to the next start of a row, unless it is at one. Both ends of `within` are such places. */
MUST_CHECK bool csv_find_row(const CsvReader *reader, size_t file, Extent within, uint64_t *offset, Error *err);

/* Passes whole rows from the start of `within`, until it has passed `*bytes` or `*rows`; then says how many it has.
 * Only rows that would become records count. */
MUST_CHECK bool csv_pass_rows(const CsvReader *reader, size_t file, Extent within, uint64_t *bytes, uint64_t *rows,
                              Error *err);
