/* formats/csv/chunks/first_rows.h: what the rows just below a file's header show of that header. Each function starts
 * at the reader's head, in its current file. */
#pragma once

#include "formats/csv/reader.h"

/* Moves past the second and later rows of --header-rows. */
MUST_CHECK bool csv_pass_more_header(CsvReader *reader, Error *err);

/* Sets the file's `unit_rows` from the text that is at hand; it never waits for more. If the file `names_columns`, also
 * sets the reader's `header_advice`, and its note if there is little doubt. */
void csv_look_for_units(CsvReader *reader, bool names_columns);

/* The --header-rows that takes in the file's `unit_rows`. */
static inline uint64_t csv_advised_header_rows(const CsvReader *reader, const CsvFile *file)
{
    return (reader->options.header_rows ? reader->options.header_rows : 1) + file->unit_rows;
}

/* Drops an unnamed last column that the rows lack, or adds `row_name` for a first column that the header lacks. */
MUST_CHECK bool csv_fit_columns_to_rows(CsvReader *reader, Error *err);
