/* formats/text/text_style.h: what the writers of CSV, JSON Lines and tables are made from. */
#pragma once

#include "batch/writer.h"
#include "formats/text/cell_value.h"
#include "formats/text/quoting.h"

typedef struct {
    Dialect dialect;
    bool crlf;
    bool decimal_comma;
    int thousands; /* as in NumberStyle: cells that pass through may have it */
    int precision; /* decimals of results that are not integers; negative for as many as they need */
    bool uses_vectors;
    bool guards_formulas; /* each column is then one cell */
    bool quotes_numbers;  /* set by the writer: the text of a number or time may need quotes */
} TextStyle;

/* What a text writer was made from. */
typedef struct {
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
} TextOutput;

/* Whether the text is a number, plainly or with the style's marks. */
static inline bool text_is_number(const TextStyle *style, STRING text)
{
    NumberStyle marks = {style->decimal_comma, style->thousands};
    const char *bytes = (const char *)text.bytes;
    NUMBER number;
    return text.length &&
           (cell_parse(marks, TYPE_NUMBER, bytes, text.length, &number) != PARSE_SYNTAX ||
            (marks.decimal_comma && parse_value(TYPE_NUMBER, bytes, text.length, &number) != PARSE_SYNTAX));
}
