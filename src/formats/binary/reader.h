/* formats/binary/reader.h: files of fixed-size records, bare or under an NPY header. */
#pragma once

#include "batch/input_request.h"
#include "schema/syntax/npy_header.h"

#define ROWS_UNTIL_END UINT64_MAX

typedef struct {
    uint64_t header_bytes; /* where its records start */
    uint64_t rows;         /* that its NPY header promises, or ROWS_UNTIL_END */
    uint64_t first_row;    /* the place in the input of its first record */
    Buffer header;         /* of the first NPY file, and of every bare one under `keeps_headers` */
} BinaryFile;

typedef struct {
    Reader base;
    Arena *arena;
    bool is_npy;
    bool is_format_guessed;
    const Layout *schema; /* may be NULL for NPY */
    NpyHeader npy;        /* of the first file */
    BinaryFile *files;    /* each is filled when it is opened */
    bool keeps_headers;   /* set it before the first cut */
    uint64_t file_rows;   /* taken from the current file */
    Buffer partial;       /* the start of a record that has not all arrived */
    bool seems_text;      /* the current file */
} BinaryReader;

/* Takes over `source`, and of NPY reads the first header. Close the reader even if this fails. */
MUST_CHECK bool binary_reader_open(Arena *arena, const InputRequest *request, bool is_npy, Source source,
                                   Reader **reader, Error *err);

/* NULL if `reader` is of another kind. */
BinaryReader *binary_reader_of(Reader *reader);

/* After the last batch: the next of the bytes that lie past the limit; of NPY files, the records alone. None at the end
 * of the last file. */
MUST_CHECK bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err);
