/* formats/binary/reader.h: files of fixed-size records, bare or under an NPY header. */
#pragma once

#include "batch/input_request.h"
#include "schema/syntax/npy_header.h"

#define ROWS_UNTIL_END UINT64_MAX

typedef struct {
    uint64_t header_bytes; /* where its records start */
    uint64_t rows;         /* the records that its header counts, or ROWS_UNTIL_END */
    uint64_t first_row;    /* the number in the whole input of its first record */
    /* The header's bytes: kept for the first NPY file, and under `keeps_headers` for every bare file. In that case, the
     * bytes that followed the counted records of the file before come first. */
    Buffer header;
} BinaryFile;

typedef struct {
    Reader base;
    Arena *arena;
    const struct Zone *zone; /* --tz, for the times of --before and --after */
    bool is_npy;
    bool is_guarded;        /* a file that is plainly of another format is refused */
    const Layout *schema;   /* may be NULL for NPY */
    bool borrows_schema;    /* as in InputRequest */
    NpyHeader npy;          /* of the first file */
    BinaryFile *files;      /* each is filled when it is opened */
    bool keeps_headers;     /* the writer sets it before the first chunk, to copy the headers */
    bool is_recounted;      /* the writer sets it if it drops rows, and so must change the copied headers */
    bool is_file_unstarted; /* the current file was opened only to learn the size of a record */
    uint64_t file_rows;     /* taken from the current file */
    Buffer partial;         /* bytes that are read but not yet taken, such as the start of a record */
    bool seems_text;        /* the current file looks like text, which an error may then say */
} BinaryReader;

/* Takes over `source`, and reads the first header if the layout depends on it. Close the reader even if this fails. */
MUST_CHECK bool binary_reader_open(Arena *arena, const InputRequest *request, bool is_npy, Source source,
                                   Reader **reader, Error *err);

static inline const char *binary_file_name(const BinaryReader *reader)
{
    return source_name(&reader->base.source, reader->base.source.opened - 1);
}

/* Reads until `partial` has `size` bytes, or the current file ends. */
MUST_CHECK bool binary_look_ahead(BinaryReader *reader, size_t size, Error *err);

/* Removes the first `size` bytes of `partial`, and appends them to `into` unless that is NULL. */
MUST_CHECK bool binary_take_ahead(BinaryReader *reader, size_t size, Buffer *into, Error *err);

/* NULL if `reader` is of another kind. */
BinaryReader *binary_reader_of(Reader *reader);

/* After the last batch: replaces `bytes` by the next piece of the input past --limit or the counted records, or by
 * nothing once the last file has ended. NPY headers are left out. */
MUST_CHECK bool binary_reader_rest(BinaryReader *reader, Buffer *bytes, Error *err);
