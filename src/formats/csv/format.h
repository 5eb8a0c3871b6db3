/* formats/csv/format.h: CSV and its relatives. */
#pragma once

#include "batch/format.h"

extern const Format csv_format, tsv_format;

/* Written only, and has no name: delimited text in the dialect of the input, whatever its separator. */
extern const Format input_dialect_format;
