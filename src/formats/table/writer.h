/* formats/table/writer.h: columns that are aligned for reading. */
#pragma once

#include "formats/text/text_style.h"

/* The columns are borrowed, and each is one cell. `may_stall`: the input is such that rows must not wait for later ones
 * for long. The writer serves one run. */
MUST_CHECK bool table_writer_new(Arena *arena, TextOutput output, bool has_header, bool may_stall,
                                 const Writer **writer, Error *err);
