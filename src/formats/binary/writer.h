/* formats/binary/writer.h: fixed-size records. */
#pragma once

#include "batch/writer.h"
#include "formats/binary/reader.h"

typedef struct {
    OutputColumn column;
    Leaf leaf; /* its place in the record: of the same type, or i64 or f64 for a NUMBER */
} BinaryField;

typedef struct {
    const BinaryField *fields;
    size_t count, stride;
    const char *fill;      /* the text of what a missing integer becomes; NULL makes that an error */
    BinaryReader *patched; /* the fields are put into its own records, under the headers that it keeps; or NULL */
    bool keeps_rest;       /* what that reader has past its limit is written too */
    STRING header;
    const NpyType *npy; /* if the header is of this type, and must be written again with the count of records */
} BinaryOutput;

MUST_CHECK bool binary_writer_new(Arena *arena, BinaryOutput output, Writer **writer, Error *err);
