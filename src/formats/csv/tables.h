/* formats/csv/tables.h: a reader and a writer of CSV, as the tables that a device parses and prints by. */
#pragma once

#include "batch/reader.h"
#include "batch/writer.h"

/* The `device_tables` of the CSV reader. */
DeviceParser csv_parse_tables(const Reader *self, Arena *arena);

/* The `device_tables` of the CSV writer. */
DevicePrinter csv_print_tables(const Writer *self, Arena *arena, const DeviceRows *rows);
