/* formats/text/cell_advice.h: why a cell could not be read, and the option that would read it. */
#pragma once

#include "formats/text/cell_value.h"

/* Words a failed `cell_parse` as ERROR_DATA. */
void cell_explain(CellStyle style, ScalarType type, const char *text, size_t length, ParseResult result, Error *err);

/* The same for a failed `cell_parse_time_in`. */
void cell_explain_time(CellStyle style, const char *text, size_t length, ParseResult result, Error *err);

/* As 03/01/2024, 1.10.2024, 09:30 and "Mar 1" do, but not "1.5 kg". */
bool cell_looks_like_time(const char *text, size_t length);
