/* cuda/csv.h: starts the kernels of kernels/device/csv.cuh. */
#pragma once

#include "cuda/transfers.h"

/* Copies the tables for parsing and printing to the runner's device memory. */
MUST_CHECK bool csv_upload_tables(CudaRunner *runner, Error *err);

/* A Device's `parse`. */
bool csv_parse_text(Runner *self, size_t file, STRING text, TextFeed *feed, TextOutcome *outcome, Error *err);

/* A Device's `fetch_rows`. */
bool csv_fetch_rows(Runner *self, size_t first, size_t end, uint8_t *records, uint32_t *lines, Error *err);

/* A Device's `print`. */
bool csv_print_rows(Runner *self, size_t count, Buffer *out, TextOutcome *outcome, Error *err);
