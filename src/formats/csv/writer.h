/* formats/csv/writer.h: rows of delimited text, under a header. */
#pragma once

#include "formats/csv/read_back.h"

typedef struct {
    TextWriter text;
    ReadBack *read_back;
    bool *has_written; /* without a header: the first row has gone out */
} CsvWriter;

/* A format's `make_writer`, for the separator that `style` has. `is_tsv` says that the output will be read as TSV. */
MUST_CHECK bool csv_writer_make(const WriterRequest *request, TextStyle style, bool is_tsv, Writer **writer,
                                Error *err);
