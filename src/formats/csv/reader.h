/* formats/csv/reader.h: the state of a CSV reader, which the files of this folder share. They include one way:
 *
 *     reader.c -> records/ (rows into records) -> chunks/ (files into whole rows) -> grammar/ (text into cells)
 */
#pragma once

#include "batch/input_request.h"
#include "formats/csv/grammar/syntax.h"
#include "formats/text/cells/slots.h"
#include "schema/field_index.h"

typedef struct {
    Dialect dialect;
    bool crlf;
    const char *not_csv_advice; /* for errors to give, if its first bytes do not look like text; else NULL */
    const size_t *order;        /* for each column, the index of its cell in this file's rows; NULL if they agree */
    uint64_t rows_start;        /* the offset that follows its header, if it is a regular file */
    uint64_t first_line;        /* the line that follows its header */
    STRING heading;          /* its header row, to know a repeat by; empty if it has none, or one that could be data */
    Subheadings subheadings; /* the rows of --header-rows whose repeats --bad-rows drops */
    bool ends_unnamed;       /* its header ends with an empty cell, which a row may lack */
    uint64_t unit_rows;      /* how many rows after its header look like more of the header, if that was plain to see */
    uint64_t units_end_line; /* the line that follows those rows; 0 if there are none */
    bool has_sure_units;     /* those rows have words above several values */
} CsvFile;

/* Neighbouring cells that pass through: one Span of their bytes and the separators between them. */
typedef struct {
    size_t column, count;
    uint32_t offset; /* of the Span in the records */
} CsvPassThrough;

typedef struct {
    Reader base; /* it has no fields if the input is empty */
    Arena *arena;
    TextOptions options;
    NameList wanted; /* columns that the command or its schema names: they show where the header is */

    /* The columns. */
    FieldIndex index;
    CsvFile *files;
    size_t first_file;   /* the first file that is not empty: it names the columns */
    Buffer heading;      /* that file's header row */
    Span *heading_cells; /* into `heading` */
    bool has_row_names;  /* the header lacks a name for the first column, as R writes it */
    bool may_drop_rows;  /* advice may name --bad-rows skip: the rest of the command allows it */

    /* What a row is decoded into. */
    CellSlots slots;
    CsvPassThrough *pass_throughs;
    size_t pass_through_count;
    Dialect output; /* of the cells that pass through */

    /* Reading in order: see chunks/pending.h. */
    Buffer pending;       /* bytes read from the current file */
    size_t head;          /* the first of them that is in no batch yet */
    uint64_t line;        /* of the byte at `head` */
    size_t withheld;      /* bytes at the end of `pending` that may be the lines of --skip-last */
    int stated_separator; /* by a `sep=` line of the current file, or 0 */

    /* Reading side by side: see chunks/raw_chunks.c. */
    bool cuts_raw_chunks;     /* for the rest of the current file */
    Buffer open_row;          /* the start of a row that the last chunk left unfinished */
    uint64_t open_line;       /* where that row starts */
    uint64_t next_chunk_line; /* where the next chunk starts */

    /* The look at the first rows: see records/padding.h. */
    uint64_t inspected_rows;
    size_t inspected_bytes;

    /* The look for a last row of totals: see chunks/total_row.h. */
    SourcePosition total; /* its line is 0 unless the last row so far is one */
    uint64_t total_lines; /* from that row on */

    /* Chunks that were read early, to be sampled. `next_chunk` hands them out first. */
    Batch *sampled;
    size_t sampled_count;
    size_t replayed;    /* how many have been handed out */
    Error sample_error; /* met while reading the chunk after them */

    /* For records/watch.c. */
    ColumnWatch *watched;
    uint64_t rows_to_watch;
} CsvReader;

static inline const CsvFile *csv_first_file(const CsvReader *reader)
{
    return &reader->files[reader->first_file];
}

/* A format's `open_reader`. A schema types the columns that it names. */
MUST_CHECK bool csv_reader_open(Arena *arena, const InputRequest *request, Source source, NameList wanted,
                                Reader **reader, Error *err);
