/* formats/jsonl/writer.h: an object for each row. A record of JSON Lines input keeps its bytes, and gains the results.
 */
#pragma once

#include "batch/writer_request.h"

/* A format's `make_writer`. */
MUST_CHECK bool json_writer_make(const WriterRequest *request, Writer **writer, Error *err);
