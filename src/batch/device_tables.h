/* batch/device_tables.h: how a format describes its text to a device, which can then parse or print it.
 *
 * A Reader and a Writer make the tables, and a back end uses them. The code in between only passes them on.
 */
#pragma once

#include <stddef.h>

typedef struct ParseTables ParseTables;
typedef struct PrintTables PrintTables;

/* The work of a Reader, for a device. */
typedef struct {
    const ParseTables *tables; /* NULL if the host must parse */
    size_t cell_count;         /* cells of each row that are parsed, not just passed through */
} DeviceParser;

/* The work of a Writer, for a device. */
typedef struct {
    const PrintTables *tables; /* NULL if the host must print */
    const struct OutputColumn *columns;
    size_t column_count;
} DevicePrinter;

/* The rows that a device is to print. Tables are numbered as in Rows: the records, then the program's outputs. */
typedef struct {
    const size_t *row_bytes; /* for each table */
    size_t table_count;
    int keep; /* the table of flags that selects the rows, or TABLE_NONE for all rows */
} DeviceRows;
