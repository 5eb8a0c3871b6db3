/* formats/join/format.h: readers that make their records from those of other readers. Options ask for them, so they
 * have no row in the table of formats.
 *
 * Each function takes over the open readers that it is given, and sets `*reader`. Close that even after a failure. */
#pragma once

#include "batch/input_request.h"

/* --zip, for the first `count` members of `request`. Their fields become `NAME.field`, or just `NAME` where an input
 * has only one. */
MUST_CHECK bool zip_reader_open(Arena *arena, const InputRequest *request, Reader **inputs, size_t count,
                                Reader **reader, Error *err);

/* --asof: adds to the records of `*reader` the fields of `file`, which was opened for `member`. */
MUST_CHECK bool asof_reader_open(Arena *arena, const InputRequest *member, KeyNames keys, Reader *file, Reader **reader,
                                 Error *err);

/* --every: adds records among those of `*reader`. */
MUST_CHECK bool grid_reader_open(Arena *arena, const InputRequest *request, KeyNames keys, Reader **reader, Error *err);
