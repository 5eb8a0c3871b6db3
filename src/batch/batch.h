/* batch/batch.h: a piece of the input on its way through one worker. */
#pragma once

#include "base/buffer.h"
#include "batch/flaw.h"
#include "io/mapping.h"

/* Where a record came from. */
typedef struct {
    size_t file;       /* an index among the source's files */
    uint64_t position; /* in a text file its line, from 1; in a binary file its record number, from 0 */
} SourcePosition;

/* A range of a text file that was taken without being read, and so may start and end within a row. */
typedef struct {
    bool is_raw; /* false if the batch is no such chunk */
    bool ends_file;
    bool ends_row;  /* its end is the end of a row, whether or not it starts within quotes */
    bool is_direct; /* a device may read and parse it in place of `fetch`, and then sets the next two members */
    size_t whole;   /* once fetched: the end of its last whole row, supposing that it starts outside quotes */
    size_t lines;   /* once fetched: its line ends */
} RawChunk;

/* Starts zeroed. A worker keeps it, and its memory, from batch to batch. */
typedef struct {
    /* Set by the reader's `next_chunk`, `fetch` and `stitch`. After those, it holds whole rows of one file. */
    SourcePosition start;
    bool last;     /* no input follows */
    Buffer text;   /* the rows as read, if they are text; decoding appends whatever else the records point to */
    size_t absent; /* leading bytes of `text` that went straight to a device, and are undefined on the host */
    struct {
        int fd; /* owned */
        uint64_t offset;
        size_t size; /* 0 if there is nothing left to read */
    } unread;        /* a range of the file, left for `fetch` */
    RawChunk raw;
    bool is_near_end; /* little or nothing follows in the file, or has come from a slow pipe, so a bad row may be a
                         footer */
    Buffer rest;      /* with `is_near_end`: the text that follows */

    bool may_map;          /* the worker sets it if it reads the records only through their slice */
    const uint8_t *mapped; /* unless NULL, the records lie here and not in `records`, after `lead` bytes of the file */
    Mapping *mapping;      /* that holds `mapped`; owned */

    /* Set by `decode`. */
    size_t lead;    /* bytes left free at the start of `records`, for the halo; the worker sets it */
    Buffer records; /* after `lead`, `rows` records of the reader's stride */
    size_t rows;
    Buffer lines; /* a uint32_t for each row: its line, counted from `start`; empty for binary input */
    Buffer flaws; /* a Flaw for each that `stitch` and `decode` have met; those of `decode` are in input order */
} Batch;

static inline Flaw *batch_flaws(const Batch *batch)
{
    return (Flaw *)batch->flaws.data;
}

static inline size_t batch_flaw_count(const Batch *batch)
{
    return batch->flaws.size / sizeof(Flaw);
}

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
    buffer_free(&batch->rest);
    buffer_free(&batch->flaws);
    mapping_release(&batch->mapping);
}
