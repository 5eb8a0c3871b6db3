/* format/binary_reader.h: files of fixed-size records. */
#pragma once

#include "format/reader.h"

typedef struct {
    Buffer bytes;
    uint64_t first_row; /* the place in the input of the record that follows it */
} FileHeader;

typedef struct {
    Reader base;
    FileHeader *headers; /* one for each file, filled when it is opened; NULL unless they are kept */
    uint64_t rows_cut;
    uint64_t file_rows; /* of those, from the current file */
    Buffer partial;     /* the start of a record that has not all arrived */
} BinaryReader;

/* Takes over `source`. Close the reader even if this fails. */
MUST_CHECK bool binary_reader_open(Arena *arena, Source source, ReadLimits limits, const Layout *layout,
                                   Reader **reader, Error *err);

void binary_reader_keep_headers(Arena *arena, BinaryReader *reader);

/* After the last batch: the next of the bytes that lie past the limit. None at the end of the last file. */
MUST_CHECK bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err);
