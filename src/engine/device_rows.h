/* engine/device_rows.h: a batch that a device has parsed. Its rows come back to the host only as far as needed. */
#pragma once

#include "batch/reader.h"
#include "program/device.h"

/* One worker's record of what the device has of its batch. */
typedef struct {
    size_t rows_wanted; /* trailing rows that the host always needs: those for the halo, or all */
    size_t unfetched;   /* leading rows that were parsed on the device and not copied back */
    size_t text_size;   /* bytes of the batch's text that are on the device; 0 if the host parsed the batch */
} ParsedOnDevice;

/* Does the work of the reader's `decode` on the runner's device. False with no error if the host must do it. */
bool device_parse(ParsedOnDevice *parsed, Runner *runner, const Reader *reader, Batch *batch, Error *err);

/* Copies to the batch those of its rows from `first` on that only the device has. */
MUST_CHECK bool device_fetch_rows(ParsedOnDevice *parsed, Runner *runner, Batch *batch, size_t first, Error *err);
