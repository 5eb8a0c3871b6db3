/* format/binary_writer.h: fixed-size records. */
#pragma once

#include "format/binary_reader.h"
#include "format/writer.h"

typedef struct {
    OutputColumn column;
    Leaf leaf; /* its place in the record: of the same type, or i64 or f64 for a NUMBER */
} BinaryField;

/* `fill` is the text of what a missing integer becomes; NULL makes that an error. With `patched`, the fields are put
 * into that reader's own records, and all its other bytes are written as they are. */
MUST_CHECK bool binary_writer_new(Arena *arena, const BinaryField *fields, size_t count, size_t stride,
                                  const char *fill, BinaryReader *patched, const Writer **writer, Error *err);
