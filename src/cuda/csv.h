/* cuda/csv.h: starts the kernels of kernels/device/csv.cuh. The last three are a Device's `parse`, `fetch_rows` and
 * `print`.
 */
#pragma once

#include "cuda/transfers.h"

MUST_CHECK bool csv_upload_tables(CudaRunner *runner, Error *err);

bool csv_parse_text(Runner *self, const RowFormat *format, Buffer *text, TextSummary *summary, Error *err);
bool csv_fetch_rows(Runner *self, size_t first, size_t end, uint8_t *records, uint32_t *lines, Error *err);
bool csv_print_rows(Runner *self, size_t first, size_t count, Buffer *out, TextSummary *summary, Error *err);
