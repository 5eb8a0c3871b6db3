/* cuda/csv_tables.h: the tables that the CSV kernels work from. It needs no CUDA Toolkit, so the format can include it.
 */
#pragma once

#include "batch/device_tables.h"
#include "kernels/device/csv_launch.h"

struct ParseTables {
    const CellStep *steps;
    size_t step_count;
    STRING nulls; /* as kernels/text/null_set.h lays them out */
    /* Describes the rows of an input file that has been opened. False if the kernels cannot parse that file. */
    bool (*describe_file)(const void *reader, size_t file, RowFormat *format);
    const void *reader; /* for `describe_file` */
};

struct PrintTables {
    const PrintedColumn *columns;
    size_t column_count;
    PrintFormat format;
};
