/* formats/jsonl/chunks.h: files into batches of whole lines, each of which ends with '\n'. A JSON string cannot hold a
 * line end, so every one is a place to cut. The functions are members of the Reader. */
#pragma once

#include "batch/row_seeker.h"
#include "formats/jsonl/reader.h"

MUST_CHECK bool json_next_chunk(Reader *self, Batch *batch, Error *err);
MUST_CHECK bool json_fetch(const Reader *self, Batch *batch, Error *err);
MUST_CHECK bool json_stitch(Reader *self, Batch *batch, Error *err);
double json_row_bytes(const Reader *self);

/* Reads and numbers the lines that follow all the early chunks. With a `deadline`, by `clock_seconds`, the batch is
 * empty if a slow pipe has brought no line by then. */
MUST_CHECK bool json_read_lines(JsonReader *reader, double deadline, Batch *batch, Error *err);

/* Sets the error for a line past MAX_RECORD_BYTES, without its place, and returns false. */
bool json_fail_long_line(Error *err);

/* seek.c */
extern const RowSeeker json_seeker;
