/* formats/csv/reader.h: CSV and its relatives. */
#pragma once

#include "batch/input_request.h"
#include "formats/csv/grammar/syntax.h"
#include "formats/text/cell_value.h"
#include "schema/field_index.h"
#include "schema/name_list.h"

typedef struct {
    Dialect dialect;
    bool crlf;
    const char *not_csv_advice; /* what its first bytes suggest it is instead of CSV, for errors to say; or NULL */
    const size_t *order; /* for each column, the place of its cell in this file's rows; NULL if that is its own */
    uint64_t rows_start; /* the offset that follows its header, if it is a regular file */
} CsvFile;

/* One cell, parsed into the records. */
typedef struct {
    size_t column;
    FieldUse
        use; /* the uses of numbers and times share a value: this is USE_NUMBER, and the flags say what all allow */
    bool takes_numbers, takes_times;
    Slot slot;
} CsvValue;

/* Neighbouring cells that pass through: one Span of their bytes and the separators between them. */
typedef struct {
    size_t column, count;
    uint32_t offset;
} CsvPassThrough;

typedef struct {
    Reader base; /* with no fields if the input is empty */
    Arena *arena;
    TextOptions options;
    NameList wanted; /* columns that the command or its schema names: they show where the header is */
    CellStyle style;
    STRING nulls; /* the --null texts, each ended by a NUL */
    FieldIndex index;
    CsvFile *files;
    size_t first_file; /* the first that is not empty: it names the columns */
    Buffer heading;    /* its header row */
    Span *heading_cells;

    CsvValue *values;
    size_t value_count;
    size_t (*value_of)[USE_COUNT]; /* for each column and use: 1 + its place in `values`, or 0 */
    uint32_t spare_flag;           /* the offset of an unused byte, unless it is a multiple of 8 */
    CsvPassThrough *pass_throughs;
    size_t pass_through_count;
    Dialect output;           /* of the stretches */
    bool plain_numbers_count; /* no --null text is a number or time, no quote is part of one, and no time is a number */

    Buffer pending; /* bytes read from the current file; those from `head` on are not cut yet */
    size_t head;
    uint64_t line;        /* at `head` */
    int stated_separator; /* by a `sep=` line of the current file, or 0 */

    bool cuts_raw_chunks; /* the rest of the current file is cut without being read */
    Buffer open_row; /* these three are for joining shares: what the last left over, the line where that starts, and the
                        line after it */
    uint64_t open_line, next_chunk_line;

    size_t resumed_file; /* these two say where --part made it start */
    uint64_t resumed_offset;

    Batch *sampled; /* cut early, to be looked at; handed out first */
    size_t sampled_count, replayed;
    Error sample_error; /* of the cut that followed them */
} CsvReader;

static inline const CsvFile *csv_first_file(const CsvReader *reader)
{
    return &reader->files[reader->first_file];
}

/* A format's `open_reader`. A schema types the columns that it names. */
MUST_CHECK bool csv_reader_open(Arena *arena, const InputRequest *request, Source source, NameList wanted,
                                Reader **reader, Error *err);
