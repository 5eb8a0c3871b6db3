/* formats/jsonl/columns.h: what the first records say of the columns. */
#pragma once

#include "formats/jsonl/reader.h"

/* Reads the first records into early chunks, and makes a field of each key that they have or that the schema names. */
MUST_CHECK bool json_find_columns(JsonReader *reader, const InputRequest *request, Error *err);

/* Members of the Reader. The first two look only at the early chunks, so they never wait for a pipe. */
void json_sample(Reader *self, const bool *awaited, ColumnSample *samples, Error *problem);
void json_watch(Reader *self, ColumnWatch *columns);
MUST_CHECK bool json_infer_types(Reader *self, Error *err);
