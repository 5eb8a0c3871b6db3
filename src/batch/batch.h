/* batch/batch.h: a piece of the input on its way through one worker. */
#pragma once

#include "base/buffer.h"

/* Where a record came from. */
typedef struct {
    size_t file;
    uint64_t position; /* its line in a text file, from 1; its place in a binary one, from 0 */
} SourcePosition;

/* Text that was cut without being read, and so may start and end within a row. */
typedef struct {
    bool is_raw, ends_file;
    bool ends_row;       /* surely, whatever came before */
    size_t whole, lines; /* once it is fetched: the end of its last whole row, if it starts with one; its line ends */
} RawChunk;

typedef struct {
    /* Set when the batch is cut, or by the time it is joined. It holds whole rows of one file. */
    SourcePosition start;
    bool last;
    Buffer text; /* the rows as read, if they are text; decoding appends whatever else the records point to */
    struct {
        int fd; /* owned */
        uint64_t offset;
        size_t size; /* 0 if there is nothing left to read */
    } unread;
    RawChunk raw;

    /* Set when it is decoded. */
    size_t lead;    /* bytes left free at the start of `records`, for the halo; the worker sets it */
    Buffer records; /* after `lead`, `rows` records of the reader's stride */
    size_t rows;
    Buffer lines; /* a uint32_t for each row: its line, counted from `start`; empty for binary input */
} Batch;

static inline SourcePosition batch_position(const Batch *batch, size_t row)
{
    uint64_t distance = batch->lines.size ? ((const uint32_t *)batch->lines.data)[row] : row;
    return (SourcePosition){batch->start.file, batch->start.position + distance};
}

static inline void batch_free(Batch *batch)
{
    buffer_free(&batch->text);
    buffer_free(&batch->records);
    buffer_free(&batch->lines);
}
