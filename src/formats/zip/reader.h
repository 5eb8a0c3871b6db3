/* formats/zip/reader.h: several inputs side by side, as one record. */
#pragma once

#include "batch/reader.h"

/* Takes over the `zip_inputs`, which are open. Their fields become `NAME.field`, or just `NAME` where there is one.
 * Close the reader even if this fails. */
MUST_CHECK bool zip_reader_open(Arena *arena, Reader **zip_inputs, const char *const *names, size_t count,
                                ReadLimits limits, Reader **reader, Error *err);
