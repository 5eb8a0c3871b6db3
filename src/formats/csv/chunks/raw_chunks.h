/* formats/csv/chunks/raw_chunks.h: chunks of a large file, which all the workers read at once. */
#pragma once

#include "formats/csv/reader.h"

/* Whether the next chunk can be a raw one: the file can be read by position, and enough of it is left. */
bool csv_can_cut_raw(CsvReader *reader);

/* Gives the batch a range of the file that ends with a line, without reading it. */
MUST_CHECK bool csv_cut_raw_chunk(CsvReader *reader, Batch *batch, Error *err);

/* The reader's `fetch`. */
MUST_CHECK bool csv_fetch(const Reader *self, Batch *batch, Error *err);

/* The reader's `stitch`. */
MUST_CHECK bool csv_stitch(Reader *self, Batch *batch, Error *err);

/* For a chunk that a device has parsed, before it is stitched. Fetches it after all if `is_text_wanted`, or if it
 * starts within a row. */
MUST_CHECK bool csv_settle_direct_chunk(CsvReader *reader, Batch *batch, bool is_text_wanted, Error *err);
