/* batch/reader.h: any input as batches of fixed-size records. Each format that can be read implements this.
 *
 * Binary records are the file's own bytes. Text rows are decoded into records that hold just the cells asked for, so
 * everything downstream sees one shape. The planner asks for slots first. Then each batch takes these steps, of which
 * those marked * are taken in input order:
 *
 *     next_chunk* -> fetch -> stitch* -> decode
 */
#pragma once

#include "base/arena.h"
#include "batch/batch.h"
#include "batch/device_tables.h"
#include "batch/slot.h"
#include "io/source.h"
#include "schema/layout.h"

typedef struct {
    uint64_t limit;         /* records in all; UINT64_MAX for no limit */
    size_t batch_rows;      /* the most records in a batch; 0 for no such bound */
    size_t batch_bytes;     /* the input that a batch aims for */
    size_t direct_bytes;    /* the same for a raw chunk that a device reads; 0 if no device does */
    unsigned batches_ahead; /* how many batches of each input a Join may decode before it needs them */
} ReadLimits;

/* What the cells of a column show of its type; see formats/text/type_evidence.h. It starts zeroed. */
typedef struct {
    unsigned ruled_out; /* a bit for each type that some cell does not fit */
    bool has_value;
    uint32_t longest; /* the bytes of the longest cell */
} TypeEvidence;

/* What the first 1,000 rows show of an untyped column. */
typedef struct {
    bool has_value;
    bool starts_with_number; /* its first value is a number */
    bool starts_with_time;   /* its first value is a time */
    bool has_non_integer;
    bool has_float;         /* a number that is no exact decimal */
    TypeEvidence evidence;  /* gathered only if the reader has `samples_types` */
    bool starts_with_clock; /* under --tz: its first value passes `is_changing_clock` */
} ColumnSample;

/* What the first 1,000 rows show of a column, gathered as they are read in their turn. */
typedef struct {
    bool is_watched;   /* set by the planner; the other members stay zero without it */
    bool watches_gaps; /* set by the planner if it needs `has_gap_after_value` */
    bool has_value, has_number, has_gap_after_value;
    bool has_unit;        /* its first value is a number with a unit, and no other value has a different one */
    char first_value[32]; /* empty if it is longer */
} ColumnWatch;

typedef struct FlawLog FlawLog;
typedef struct RepeatedHours RepeatedHours;
typedef struct RowSeeker RowSeeker;
typedef struct VerbatimCells VerbatimCells;

typedef struct Reader Reader;

/* How far a reader has got. */
typedef struct {
    uint64_t bytes;      /* that its files have given, once decompressed */
    uint64_t text_bytes; /* those of them that are decoded into records */
    uint64_t progress;   /* how many of the bytes of `reader_total_bytes` have been used */
    bool has_more;       /* false if the next read may have to wait for a pipe */
} ReadTally;

/* What a reader has in place of a source under --zip, --asof and --every. */
typedef struct {
    Reader **inputs; /* the readers that have files; their fields, in order, make up the joined ones */
    size_t input_count;
    Reader **members; /* the readers that it joins itself, which may be joins too */
    size_t member_count;
    const bool *may_be_absent; /* for each field: the join itself may leave it missing */
    ReadTally tally;
    bool (*read_ahead)(Reader *self);
    uint32_t (*pass_through)(Reader *self, size_t field, size_t count);
    void (*amend_samples)(const Reader *self, ColumnSample *samples); /* for the values that it adds; may be NULL */
} Join;

struct Reader {
    Source source;
    ReadLimits limits;
    Layout fields;     /* an untyped column has TYPE_NUMBER; the offsets matter only for binary input */
    size_t stride;     /* bytes of a record; it grows as slots are asked for */
    bool decodes_rows; /* a batch holds its input as text, and records are made from that */
    SpanSlot *spans;
    size_t span_count;
    uint32_t spare_flag;       /* for `reader_add_flag`: the offset of an unused byte, unless it is a multiple of 8 */
    uint64_t next_row;         /* the number of the next chunk's first record, if `decodes_rows` is false */
    const char *note;          /* a warning about the input, or NULL */
    const char *header_advice; /* ends a message, if the first rows look like more of the header; else NULL */
    const char *column_advice; /* ends the message for a column that is not found, in place of CSV's; or NULL */
    FlawLog *flaw_log; /* takes the flaws of every batch; set by the reader's user, and NULL if they are not wanted */
    const char **text_advice; /* for each field, NULL or an end for the error of a cell that is text; may be NULL */
    /* For each untyped field, whether 007 and integers past 64 bits are bad cells: they are codes, which output as
     * numbers would change. May be NULL. */
    bool *refuses_codes;

    size_t resumed_file; /* where --part made a reader of text start; it counts lines from there */
    uint64_t resumed_offset;

    LocalTimeSlot *local_times; /* under --tz */
    size_t local_time_count;
    RepeatedHours *repeated_hours; /* set by the reader's user, who gives it each decoded batch; or NULL */

    /* Set by the planner, for a reader whose later records may have more than `fields`, which would then be lost. */
    bool writes_all_fields, compares_all_fields;

    double sample_deadline; /* by `clock_seconds`: when `sample` stops waiting for a slow pipe; 0 for never */
    bool samples_types;     /* `sample` also gathers each column's `evidence`, which takes longer */

    Join *join; /* NULL unless the records are made from those of other readers; then there is no `source` */

    /* Makes room in the records for a field, read in one way. Asking again gives the same slot. */
    Slot (*slot)(Reader *self, size_t field, FieldUse use);
    /* Puts `value`, as typed on the command line, in every slot of `field` in `record`, with its text in `text`. */
    bool (*set_field)(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err);
    /* Takes the next piece of input. One thread at a time, and not after a failure or the last batch. */
    bool (*next_chunk)(Reader *self, Batch *batch, Error *err);
    /* Fills the batch's records, on any thread. On failure, `batch->rows` counts the good rows before the bad one.
     * NULL if `next_chunk` gives records. */
    bool (*decode)(const Reader *self, Batch *batch, Error *err);
    /* Starts the message with a record's position, as "FILE:LINE: " or "FILE: record N (byte M): ". */
    void (*locate)(const Reader *self, SourcePosition position, Error *err);
    void (*close)(Reader *self);

    /* Each member from here on may be NULL. */

    /* As `slot`, for a reading of fields that are in one input. The value is missing if any of the cells is. */
    Slot (*reading_slot)(Reader *self, CellReading reading);
    /* Reads what `next_chunk` left unread, on any thread. */
    bool (*fetch)(const Reader *self, Batch *batch, Error *err);
    /* Moves a row that two chunks share into one of them. It takes the batches in order. If it needs text that is
     * `absent`, it fetches the batch after all. */
    bool (*stitch)(Reader *self, Batch *batch, Error *err);
    /* The input's bytes for a usual row; infinite if none has been seen. NULL stands for `stride`. */
    double (*row_bytes)(const Reader *self);
    /* Fills a sample for each untyped field, as `reader_sample` says. */
    void (*sample)(Reader *self, const bool *awaited, ColumnSample *samples, Error *problem);
    /* Has `columns`, one for each field, filled as the input is read. */
    void (*watch)(Reader *self, ColumnWatch *columns);
    /* For `seam schema`, in place of any chunk: reads what it takes to give every field its type. */
    bool (*infer_types)(Reader *self, Error *err);
    /* Describes `decode` to a device, once every slot has been asked for. */
    DeviceParser (*device_tables)(const Reader *self, Arena *arena);
    /* Required with `device_tables`. Lists the first FLAW_HOLE in the `size` bytes of rows that a device has parsed. */
    bool (*list_hole)(const Reader *self, Batch *batch, size_t size, Error *err);
    /* For a reader that has no source: they stand for `reader_cancel` and the `has_more` of `reader_tally`. */
    void (*cancel)(Reader *self);
    bool (*has_more)(Reader *self);
    const VerbatimCells *cells;
    const RowSeeker *seeker; /* --part needs it */
};

/* For a reader that lays out its own records. Each widens them if it must, and returns the new place's offset. */
uint32_t reader_add_room(Reader *reader, size_t size);
uint32_t reader_add_flag(Reader *reader);
uint32_t reader_add_span(Reader *reader, Arena *arena, bool for_output);

/* How many readers have files: the inputs of a join, or else just this one. */
static inline size_t reader_input_count(const Reader *reader)
{
    return reader->join ? reader->join->input_count : 1;
}

static inline Reader *reader_input(Reader *reader, size_t input)
{
    return reader->join ? reader->join->inputs[input] : reader;
}

/* The input that has `*field`, which becomes an index among that input's own fields. */
size_t reader_input_of(const Reader *reader, size_t *field);

/* Lists a slot of `field` among the reader's `local_times`, and returns the offset of the mark that this adds for it.
 */
uint32_t reader_add_local_time(Arena *arena, Reader *reader, size_t field, Slot slot, TimeUnit unit,
                               const struct Zone *zone);

/* `source_cancel` on every input. */
void reader_cancel(Reader *reader);

/* Call it between calls of `next_chunk`. */
ReadTally reader_tally(Reader *reader);

/* Lets an idle thread decode a batch of some input of a join, while another thread may be in `next_chunk`. It may wait
 * for a pipe. False if there was nothing to do. */
static inline bool reader_read_ahead(Reader *reader)
{
    return reader->join && reader->join->read_ahead(reader);
}

/* `pass_through` of verbatim_cells.h, for fields that are neighbours in one input that has `cells`. */
uint32_t reader_pass_through(Reader *reader, size_t field, size_t count);

/* The stored size of all inputs; 0 if that of any is unknown, as for a pipe. */
uint64_t reader_total_bytes(Reader *reader);

/* The input's bytes for a usual row. */
double reader_row_bytes(const Reader *reader);

/* Looks at the first rows of every input, which are still read in their turn, and returns a sample for each field.
 * Unless `awaited` is NULL, it stops once each field marked there has shown a value. A bad row ends the look, and
 * `problem` then says why. */
ColumnSample *reader_sample(Arena *arena, Reader *reader, const bool *awaited, Error *problem)
    __attribute__((returns_nonnull));

/* `watch` on every input. Unlike a sample, this never makes the output wait for a slow pipe. */
void reader_watch(Reader *reader, ColumnWatch *columns);

/* The `locate` of a reader of text. */
void reader_locate_line(const Reader *reader, SourcePosition position, Error *err);

static inline void reader_locate(const Reader *reader, SourcePosition position, Error *err)
{
    reader->locate(reader, position, err);
}
