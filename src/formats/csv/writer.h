/* formats/csv/writer.h: CSV and TSV. */
#pragma once

#include "formats/text/text_style.h"

/* The columns are borrowed. `headings` are finished cells; with none there is no header. */
Writer *csv_writer_new(Arena *arena, TextOutput output, const STRING *headings, size_t heading_count);
