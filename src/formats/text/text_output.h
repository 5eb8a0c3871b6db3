/* formats/text/text_output.h: the style and the columns that a writer of text is made from. */
#pragma once

#include "batch/writer_request.h"
#include "formats/text/cell_value.h"
#include "formats/text/quoting.h"

typedef struct {
    Dialect dialect;
    bool crlf;
    bool decimal_comma;
    int thousands;           /* as in NumberStyle: cells that pass through may have it */
    int precision;           /* decimals of results that are not integers; negative for as many as they need */
    const struct Zone *zone; /* whose clock and offset times are printed with; NULL for UTC */
    bool uses_vectors, uses_vbmi2;
    bool guards_formulas; /* --spreadsheet; no column is then several cells */
    bool quotes_numbers;  /* set by the writer: the text of a number or time may need quotes */
} TextStyle;

/* What a text writer was made from. */
typedef struct {
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
} TextOutput;

/* The dialect of output whose input has none. */
Dialect dialect_of_options(const TextOptions *text);

/* The style that the options and the first input of text ask for. A format may then change the separator. */
TextStyle text_style_for(const WriterRequest *request);

/* Binds the columns for a writer of delimited text, which gets verbatim cells in the dialect of `style`. Neighbouring
 * columns of the input become one, unless the style guards formulas. */
TextOutput text_output_of_cells(const WriterRequest *request, TextStyle style);

/* Binds the columns for a writer that takes each cell's value out of its quotes. */
TextOutput text_output_of_values(const WriterRequest *request);

/* What that does before it binds the columns, for a writer that binds its own. Returns `text_cells_are_bare`. */
bool text_ask_for_values(const WriterRequest *request, TextStyle *style);

/* Whether the input's cells come with no quotes, for a writer that looks into them. Under --quote none, it could not
 * tell a quote that the reader has added from one that is text. */
static inline bool text_cells_are_bare(const WriterRequest *request, bool looks_into_cells)
{
    return looks_into_cells && request->input->text.quote == MARK_NONE;
}

/* Sets the writer's `layout`, if the request wants it. With `untyped_as_text`, an untyped column is a string. */
MUST_CHECK bool text_output_describe(const WriterRequest *request, bool untyped_as_text, Writer *writer, Error *err);

/* Whether the column is written as text, and not as numbers or times. */
static inline bool column_is_text(const OutputColumn *column)
{
    return type_is_text(column->type) && !column->is_long_decimal;
}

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
