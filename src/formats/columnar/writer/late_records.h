/* formats/columnar/writer/late_records.h: columnar input for a writer of rows, where a filter drops some.
 *
 * Such a writer needs records. Those of the reader get only the columns that are computed on. The columns that pass
 * through are put in other records, at the last moment and just for the rows that are kept. So pages that have no kept
 * row may never be read.
 */
#pragma once

#include "batch/writer_request.h"

/* A reader whose slots are those of the late records, for the columns to be bound to. NULL if they do not suit the
 * request and the output's `format`, as when reading a column could fail: an error must not depend on which rows are
 * kept. */
Reader *late_records_reader(const WriterRequest *request, const Format *format);

/* Makes a writer that fills the late records, and hands them to `inner`, which reads the first `table_count` tables of
 * its rows. */
Writer *late_records_writer(Arena *arena, Reader *late, const Writer *inner, size_t table_count);
