/* format/csv_offload.h: hands the parsing and printing of CSV to a device, where the dialect allows it. */
#pragma once

#include "format/csv_reader.h"
#include "format/text_writer.h"
#include "program/device.h"

/* These two fill in their half of `tables`, or leave it zero. Call them once the plan is complete. */
void csv_tabulate_reader(Arena *arena, const CsvReader *reader, TextTables *tables);
void csv_tabulate_writer(Arena *arena, const TextOutput *output, const Program *program, TextTables *tables);

/* Where a device has `origin`, which may be in TABLE_NONE. */
RowPlace place_on_device(const Program *program, Origin origin);

/* As the reader's `decode`, but false with no error if the host must do it. */
bool csv_decode_on_device(const CsvReader *reader, Batch *batch, Error *err);

/* Brings in the batch's rows from `first` on that are missing. */
MUST_CHECK bool batch_fetch_rows(Batch *batch, size_t first, Error *err);
