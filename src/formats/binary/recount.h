/* formats/binary/recount.h: gives the headers that --replace copies their new counts, once the rows are written. */
#pragma once

#include "batch/writer.h"
#include "formats/binary/reader.h"

#include <stdatomic.h>

typedef struct {
    const BinaryReader *reader;
    atomic_uint_least64_t *kept; /* for each input file, its records that are written */
    FILE *spool;                 /* holds the output back if the sink cannot be written again; else NULL */
} Recount;

Recount *recount_new(Arena *arena, const BinaryReader *reader);

/* Notes that `count` more records of `file` are written. Any thread may call it. */
void recount_add(Recount *recount, size_t file, size_t count);

/* A writer's `write` and `flush`. If `err` is set already, the run has failed, and what was held back is dropped. */
MUST_CHECK bool recount_write(Recount *recount, Sink *sink, STRING bytes, Error *err);
MUST_CHECK bool recount_flush(Recount *recount, Sink *sink, Error *err);

/* Fails if bytes written after the records would be read back as records, since a count of 0 means "unknown". */
MUST_CHECK bool recount_check_trailer(const Recount *recount, Error *err);
