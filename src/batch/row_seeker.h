/* batch/row_seeker.h: how a reader finds rows in its regular files without decoding them. row_map.h builds on it. */
#pragma once

#include "batch/reader.h"

/* A range of a file's bytes. Both ends are the start of a row, or the end of the last. */
typedef struct {
    uint64_t start, end;
} Extent;

/* The start of a row in one of the reader's files. */
typedef struct {
    size_t file;
    uint64_t offset;
    uint64_t row; /* its number in the whole input */
} RowStart;

struct RowSeeker {
    /* Reads a file's header, and gives the bytes that hold its rows. Call it on the files in order. */
    bool (*extent)(Reader *self, size_t file, Extent *extent, Error *err);
    /* Moves `*offset` on to the next start of a row, unless it is at one. */
    bool (*find_row)(const Reader *self, size_t file, Extent within, uint64_t *offset, Error *err);
    /* Passes whole rows from the start of `within` until it has passed `*bytes` or `*rows`, then sets both to what it
     * has passed. Only rows that would become records count. */
    bool (*pass_rows)(const Reader *self, size_t file, Extent within, uint64_t *bytes, uint64_t *rows, Error *err);
    /* Makes a reader that has given no chunk yet read from `first` up to `end`, or to the end if that is NULL. */
    bool (*narrow)(Reader *self, RowStart first, const RowStart *end, Error *err);
    /* May be NULL. The first place from `offset` on where a part should start, if not every row will do. */
    uint64_t (*find_cut)(const Reader *self, size_t file, uint64_t offset);
    /* For text: how many lines come before `offset`. Only a message needs that, so a failed read just ends the count.
     */
    uint64_t (*lines_before)(const Reader *self, size_t file, uint64_t offset);
};

/* For the `narrow` of a reader of text: has its source give just those rows. */
MUST_CHECK bool reader_resume(Reader *reader, RowStart first, const RowStart *end, Error *err);
