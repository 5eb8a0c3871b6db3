/* formats/csv/chunks/preamble.h: the top of a file, before its columns are known: what to skip, and its dialect. */
#pragma once

#include "formats/csv/reader.h"

/* Refuses another format, and moves past a byte order mark, a `sep=` line and the lines of --skip. */
MUST_CHECK bool csv_skip_preamble(CsvReader *reader, Error *err);

/* Finds the dialect of the row at `at` from the bytes outside its quotes. False if the row has not all been read. */
bool csv_recognise_dialect(const CsvReader *reader, size_t at, CsvFile *file);
