/* formats/csv/writer.h: rows of delimited text, under a header. */
#pragma once

#include "formats/text/text_output.h"

/* A format's `make_writer`, for the separator that `style` has. */
MUST_CHECK bool csv_writer_make(const WriterRequest *request, TextStyle style, Writer **writer, Error *err);
