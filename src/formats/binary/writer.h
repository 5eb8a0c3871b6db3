/* formats/binary/writer.h: fixed-size records. */
#pragma once

#include "batch/writer.h"
#include "formats/binary/reader.h"

typedef struct {
    OutputColumn column;
    Leaf leaf; /* where it goes in the record: with the column's type, or i64 or f64 for a NUMBER */
} BinaryField;

typedef struct {
    const BinaryField *fields;
    size_t count, stride;
    const char *fill;        /* the text of what a missing integer becomes; NULL makes that an error */
    const struct Zone *zone; /* of a `fill` that is a time */
    BinaryReader *patched;   /* under --replace, the reader whose records and headers get the fields; else NULL */
    bool keeps_rest;         /* the input of `patched` past its records or --limit is written too, unchanged */
    STRING header;
    const NpyType *npy; /* set if the header must be written again at the end, with the count of records */
} BinaryOutput;

MUST_CHECK bool binary_writer_new(Arena *arena, BinaryOutput output, Writer **writer, Error *err);
