/* formats/binary/reader.h: files of fixed-size records, bare or under an NPY header. */
#pragma once

#include "batch/input_request.h"
#include "schema/syntax/npy_header.h"

#define ROWS_UNTIL_END UINT64_MAX

typedef struct {
    uint64_t header_bytes; /* where its records start */
    uint64_t rows;         /* the records that its NPY header promises, or ROWS_UNTIL_END */
    uint64_t first_row;    /* the number in the whole input of its first record */
    Buffer header;         /* its bytes: kept for the first NPY file, and under `keeps_headers` for every bare file */
} BinaryFile;

typedef struct {
    Reader base;
    Arena *arena;
    bool is_npy;
    bool is_format_guessed;
    const Layout *schema; /* may be NULL for NPY */
    NpyHeader npy;        /* of the first file */
    BinaryFile *files;    /* each is filled when it is opened */
    bool keeps_headers;   /* the writer sets it before the first chunk, to copy the headers */
    uint64_t file_rows;   /* taken from the current file */
    Buffer partial;       /* the start of a record that has not all arrived */
    bool seems_text;      /* the current file looks like text, which an error may then say */
} BinaryReader;

/* Takes over `source`, and of NPY reads the first header. Close the reader even if this fails. */
MUST_CHECK bool binary_reader_open(Arena *arena, const InputRequest *request, bool is_npy, Source source,
                                   Reader **reader, Error *err);

/* NULL if `reader` is of another kind. */
BinaryReader *binary_reader_of(Reader *reader);

/* After the last batch: replaces `bytes` by the next piece of the input past --limit, or by nothing once the last file
 * has ended. NPY headers are left out. */
MUST_CHECK bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err);
