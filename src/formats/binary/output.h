/* formats/binary/output.h: lays out the records and the header of binary output, and makes its writer. */
#pragma once

#include "batch/writer_request.h"

/* A format's `make_writer`. */
MUST_CHECK bool binary_output_make(const WriterRequest *request, bool is_npy, Writer **writer, Error *err);
