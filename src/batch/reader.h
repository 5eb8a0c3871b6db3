/* batch/reader.h: any input as batches of fixed-size records.
 *
 * Binary records are the file's own bytes. Text rows are decoded into records that hold just the cells asked for, so
 * that everything downstream sees one shape. Ask for fields before the first batch is cut.
 */
#pragma once

#include "base/arena.h"
#include "batch/batch.h"
#include "batch/device_tables.h"
#include "io/source.h"
#include "schema/layout.h"

/* How a column with no declared type is read. A declared one is read as its type, except by USE_VERBATIM. */
typedef enum {
    USE_NUMBER,
    USE_TIME, /* a NUMBER of seconds */
    USE_NUMBER_OR_TIME,
    USE_NUMBER_IF_ANY, /* anything else is missing, not an error; an integer past 64 bits is a rounded NUMBER_LOST */
    USE_BITS,          /* as i64 */
    USE_TEXT,
    USE_PRESENCE, /* a bool that is true for NaN; any text is a value, but for NA and its like */
    USE_VERBATIM, /* text input only: the cell as the output should have it, quotes and all */
    USE_COUNT,
} FieldUse;

#define NO_FLAG UINT32_MAX

/* Where a field lies in the records. A missing value's bytes are zero. */
typedef struct {
    ScalarType type; /* TYPE_STRING is a Span */
    uint32_t offset;
    uint32_t size;
    uint32_t presence; /* the offset of a bool that is false where the value is missing, or NO_FLAG */
    bool big_endian;
    uint32_t is_time; /* for USE_NUMBER_OR_TIME of an untyped column: the offset of a bool */
} Slot;

/* A Span within the records. When a record moves to another batch, its text must move too. */
typedef struct {
    uint32_t offset;
    bool for_output; /* no neighbour looks at it, so it is not needed once its row is written */
} SpanSlot;

typedef struct {
    uint64_t limit;     /* records in all; UINT64_MAX for no limit */
    size_t batch_rows;  /* the most in a batch; 0 for no such bound */
    size_t batch_bytes; /* what a batch aims for */
} ReadLimits;

/* The bytes of a file that hold its rows. */
typedef struct {
    uint64_t start, end;
} Extent;

typedef struct Reader Reader;
struct Reader {
    Source source;
    ReadLimits limits;
    Layout fields; /* a column with no declared type has TYPE_NUMBER; offsets are for binary input alone */
    bool is_text;
    size_t stride;
    SpanSlot *spans;
    size_t span_count;
    const char *note; /* a doubt about the input, or NULL */

    Reader **zip_inputs; /* zipped input has no source, but a reader for each file; their fields make up its own */
    size_t zip_input_count;
    uint64_t zip_parsed_bytes; /* of the zipped inputs' text, for --stats */

    Slot (*slot)(Reader *self, size_t field, FieldUse use);
    /* Puts `value`, as typed on the command line, in every slot of `field` in `record`, with its text in `text`. */
    bool (*set_field)(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err);
    /* Takes the next piece of input. One thread at a time, and not after a failure or the last batch. */
    bool (*next_chunk)(Reader *self, Batch *batch, Error *err);
    /* These two may be NULL. The first reads what `next_chunk` left unread, on any thread. The second settles where the
     * batch's rows start and end, and takes the batches in order. */
    bool (*fetch)(const Reader *self, Batch *batch, Error *err);
    bool (*stitch)(Reader *self, Batch *batch, Error *err);
    /* Any thread. On failure, `batch->rows` counts the good rows before the bad one. */
    bool (*decode)(const Reader *self, Batch *batch, Error *err);
    /* NULL unless text is read from the middle of a file. It counts them afresh, so it is for messages alone. */
    uint64_t (*lines_left_out)(const Reader *self, size_t file);
    /* May be NULL. Describes `decode` to a device, once every slot has been asked for. */
    DeviceParser (*device_tables)(const Reader *self, Arena *arena);
    void (*close)(Reader *self);
};

/* The readers that have the files: the strands of zipped input, or else just this one. */
static inline size_t reader_input_count(const Reader *reader)
{
    return reader->zip_input_count ? reader->zip_input_count : 1;
}

static inline Reader *reader_input(Reader *reader, size_t input)
{
    return reader->zip_input_count ? reader->zip_inputs[input] : reader;
}

/* The strand that has `field`, which becomes its place among that strand's fields. */
size_t reader_input_of(const Reader *reader, size_t *field);

/* As the functions of source.h, over all strands. */
void reader_cancel(Reader *reader);
bool reader_has_more(Reader *reader);
uint64_t reader_bytes(Reader *reader);

/* Starts the message with "FILE:LINE: " or "FILE: record N (byte M): ". */
void reader_locate(const Reader *reader, SourcePosition position, Error *err);
