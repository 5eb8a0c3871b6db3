/* formats/csv/chunks/header.h: finds a file's header among its titles, and the columns that it names. */
#pragma once

#include "formats/csv/reader.h"

/* Opens the next file and moves past its header. The first file that is not empty gives the reader its columns. */
MUST_CHECK bool csv_start_file(CsvReader *reader, Error *err);
