/* formats/parquet/write/file.h: a Parquet file, written from front to back, so that it can go to a pipe. */
#pragma once

#include "batch/writer_request.h"

MUST_CHECK bool parquet_writer_make(const WriterRequest *request, Writer **writer, Error *err);
