/* formats/csv/offload.h: hands the parsing of a batch to a device, where its text allows that. */
#pragma once

#include "formats/csv/reader.h"
#include "program/device.h"

/* As the reader's `decode`, but false with no error if the host must do it. */
bool csv_decode_on_device(const CsvReader *reader, Batch *batch, Error *err);

/* Brings in the batch's rows from `first` on that are missing. */
MUST_CHECK bool batch_fetch_rows(Batch *batch, size_t first, Error *err);
