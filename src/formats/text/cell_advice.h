/* formats/text/cell_advice.h: why a cell could not be read, and the option that would read it. */
#pragma once

#include "batch/slot.h"
#include "formats/text/cell_value.h"

/* Sets an ERROR_DATA that explains a failed `cell_parse`. */
void cell_explain(CellStyle style, ScalarType type, const char *text, size_t length, ParseResult result, Error *err);

/* Sets an ERROR_DATA that explains a failed `cell_parse_time_in`. */
void cell_explain_time(CellStyle style, const char *text, size_t length, ParseResult result, Error *err);

/* Sets an ERROR_DATA that explains why the reading failed on `text`. */
void cell_explain_reading(const CellReading *reading, NumberStyle style, const char *text, size_t length,
                          ParseResult result, Error *err);

/* True for 03/01/2024, 1.10.2024, 09:30 and "Mar 1", but not for "1.5 kg". */
bool cell_looks_like_time(const char *text, size_t length);
