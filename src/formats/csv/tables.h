/* formats/csv/tables.h: a reader and a writer of CSV, as the tables that a device parses and prints by. */
#pragma once

#include "formats/csv/reader.h"
#include "formats/text/text_style.h"
#include "program/device.h"

static inline bool is_plain_mark(int byte)
{
    return byte != ' ' && byte != '\r' && byte != '\n';
}

static inline bool suits_device(const CsvDialect *dialect)
{
    return is_plain_mark(dialect->separator) && is_plain_mark(dialect->quote) && dialect->quote != '\t' &&
           dialect->quote != dialect->separator;
}

static inline CsvMarks marks_of(const CsvDialect *dialect)
{
    return (CsvMarks){dialect->separator, dialect->quote, dialect->newline};
}

/* These two fill in their half of `tables`, or leave it zero. Call them once the plan is complete. */
void csv_tabulate_reader(Arena *arena, const CsvReader *reader, TextTables *tables);
void csv_tabulate_writer(Arena *arena, const TextOutput *output, const RowPlace *places, TextTables *tables);

/* Where a device has the records and each output; and among those `places`, `origin`, which may be in TABLE_NONE. */
RowPlace *tables_on_device(Arena *arena, const Program *program);
RowPlace place_on_device(const RowPlace *places, Origin origin);
