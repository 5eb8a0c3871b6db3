/* formats/csv/chunks/whole_rows.h: chunks that are read in order and end at the end of a row. This works on any input.
 */
#pragma once

#include "formats/csv/reader.h"

/* Fills the batch with the next whole rows, moving on to the next file when one ends. */
MUST_CHECK bool csv_cut_whole_rows(CsvReader *reader, Batch *batch, Error *err);

/* Whether the dialect and options of `file` let the vector code, `csv_find_row_ends`, find where its rows end. */
bool csv_has_vector_row_ends(const CsvReader *reader, size_t file);

/* Counts line ends, within quotes too. */
size_t csv_count_lines(const Dialect *dialect, const char *text, size_t size);

/* The reader's `row_bytes`: the mean length of the lines that have been read but not handed out. */
double csv_row_bytes(const Reader *self);
