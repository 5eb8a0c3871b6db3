/* formats/zip/format.h: several inputs side by side, as one record. --zip asks for it, so it has no row by name. */
#pragma once

#include "batch/reader.h"

/* Takes over the `zip_inputs`, which are open. Their fields become `NAME.field`, or just `NAME` where an input has
 * only one. Close the reader even if this fails. */
MUST_CHECK bool zip_reader_open(Arena *arena, Reader **zip_inputs, const char *const *names, size_t count,
                                ReadLimits limits, Reader **reader, Error *err);
