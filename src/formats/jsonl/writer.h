/* formats/jsonl/writer.h: JSON Lines: one object a row, keyed by the columns' names. */
#pragma once

#include "formats/text/text_style.h"

/* The columns are borrowed, and each is one cell. Fails with ERROR_DATA if a name is not UTF-8. */
MUST_CHECK bool json_writer_new(Arena *arena, TextOutput output, const Writer **writer, Error *err);
