/* formats/jsonl/reader.h: the state of a reader of JSON Lines, which the files of this folder share. */
#pragma once

#include "batch/input_request.h"
#include "formats/jsonl/scanner.h"
#include "formats/text/cells/slots.h"

/* Neighbouring columns that pass through: one Span of their cells, with separators between them. */
typedef struct {
    size_t column, count;
    uint32_t offset; /* of the Span in the records */
} JsonPassThrough;

typedef struct {
    Reader base; /* it has no fields if the input has no record */
    Arena *arena;
    TextOptions options;
    bool may_drop_rows; /* advice may name --bad-rows skip: the rest of the command allows it */

    JsonKeys keys;
    JsonKey **seen_keys; /* in the order that records first had them */
    size_t seen_count;
    JsonKey **column_keys; /* one for each field */

    /* What a line is decoded into. */
    CellSlots slots;
    uint32_t place_count; /* the tokens of a line: one for each column in use, after one for all the others */
    JsonPassThrough *pass_throughs;
    size_t pass_through_count;
    uint32_t record_offset; /* of a Span of the whole object, or NO_FLAG */
    bool gives_tokens;      /* verbatim cells are JSON values as they are spelt, and not cells of `output` */
    Dialect output;

    /* For chunks.c. */
    Buffer pending;     /* bytes read from the current file */
    size_t head;        /* the first of them that is in no batch yet */
    bool starts_file;   /* the next chunk's lines count from 1 */
    bool has_long_line; /* the last batch stands for a line that is too long */
    uint64_t line;      /* of the next batch to be stitched */

    /* The chunks that were read to find the columns. `next_chunk` hands them out first. */
    Batch *early;
    size_t early_count, replayed;
    Error early_error; /* met while reading the chunk after them */
} JsonReader;

/* A format's `open_reader`. */
MUST_CHECK bool json_reader_open(Arena *arena, const InputRequest *request, Source source, NameList wanted,
                                 Reader **reader, Error *err);

/* NULL for a reader of any other kind. */
JsonReader *json_reader_of(Reader *reader);

/* Asks `reader`, whose first input is JSON Lines, for each record's own bytes, by passing none of its columns through.
 * Returns the offset of that Span. It is empty for a line that is not JSON. */
static inline uint32_t json_pass_records(Reader *reader)
{
    return reader_pass_through(reader, 0, 0);
}
