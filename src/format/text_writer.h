/* format/text_writer.h: CSV and its relatives. */
#pragma once

#include "format/csv_syntax.h"
#include "format/writer.h"

typedef struct {
    CsvDialect dialect;
    bool crlf;
    bool decimal_comma;
    int precision; /* decimals of results that are not integers; negative for as many as they need */
    bool uses_vectors;
    bool quotes_numbers; /* set by the writer: the text of a number or time may need quotes */
} TextStyle;

/* What a text writer was made from. */
typedef struct {
    TextStyle style;
    const OutputColumn *columns;
    size_t count;
} TextOutput;

/* `columns` is borrowed. `headings` are finished cells; with none there is no header. */
Writer *text_writer_new(Arena *arena, TextStyle style, const OutputColumn *columns, size_t count,
                        const STRING *headings, size_t heading_count);
