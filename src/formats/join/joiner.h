/* formats/join/joiner.h: what the readers of this folder share. Each has inputs, whose fields in order are its own. A
 * joined record has a copy of each slot that is asked for. The readers differ in which rows they put side by side. */
#pragma once

#include "batch/dialect.h"
#include "formats/join/local_times.h"

#include <stdatomic.h>

typedef enum {
    PART_VALUE,
    PART_PRESENCE,
    PART_IS_TIME,
    PART_MARK, /* of a local time */
} SlotPart;

/* Bytes that are copied `from` an offset in an input's records `to` one in the joined records. */
typedef struct {
    uint32_t from, to, size;
    SlotPart part;
    FieldUse use;
    ScalarType type;
    bool big_endian;
    size_t field, field_count; /* among the input's own; several for cells that pass through, or for a reading */
    const size_t *read_fields; /* those of a reading; else NULL */
    size_t earlier;            /* 1 + the index of an earlier copy of the same field, or 0 */
} SlotCopy;

static inline bool copy_is_span(const SlotCopy *copy)
{
    return copy->part == PART_VALUE && copy->type == TYPE_STRING;
}

typedef struct {
    Reader *reader;
    Feed feed;
    size_t first_field; /* among the joined fields */
    SlotCopy *copies;
    size_t copy_count;
    uint32_t presence; /* the offset of a joined flag that is false for the blank row, or NO_FLAG */
    Piece *piece;      /* the one that rows are taken from; its `next` may list later ones */
    ReadTally tally;
    PieceHours hours;
} JoinInput;

typedef struct Joiner Joiner;
struct Joiner {
    Reader base;
    Join join;
    Arena *arena;
    JoinInput *inputs;
    size_t input_count;
    size_t leading_inputs; /* those that a joined batch has about as many rows of as it has itself */
    /* Fills the batch's records and `rows`, and sets `last`. */
    bool (*fill)(Joiner *self, Batch *batch, Error *err);

    bool leaves_local_times; /* its user decides the repeated hours; else they are decided before rows are joined */

    bool *may_be_absent;  /* what `join` points to */
    double *row_bytes;    /* of each input, as seen before the first batch; NULL until then */
    size_t *last_copy;    /* for each field, 1 + the index of its latest copy, or 0 */
    size_t used, align;   /* bytes of a joined record before padding, and the largest alignment in it */
    atomic_size_t cursor; /* the input to read ahead next */
};

/* Takes over `readers`, and sets all but the fields and `fill`. The caller may then replace `locate` and `close`. */
void joiner_open(Joiner *joiner, Arena *arena, Reader *const *readers, size_t count, ReadLimits limits);

/* Adds the fields of the next input, in order. With a `prefix`, each is called PREFIX.field, except that `dropped`
 * bytes at the start of every name make way for the prefix alone. */
void joiner_add_fields(Joiner *joiner, JoinInput *input, const char *prefix, size_t dropped);

/* Call it after the last fields are added. `option` starts an error. */
MUST_CHECK bool joiner_finish_fields(Joiner *joiner, const char *option, Error *err);

/* Says that the input's own `field` is missing in the blank row. Call it after `joiner_finish_fields`. */
void joiner_allow_absence(Joiner *joiner, const JoinInput *input, size_t field);

/* The most rows that the next batch may have, by --limit and --batch-rows. */
size_t joiner_rows_allowed(const Joiner *joiner);

void joiner_close(Reader *self);

/* The reader of the file that has the reader's `field`. */
static inline Reader *file_reader_of(Reader *reader, size_t field)
{
    return reader_input(reader, reader_input_of(reader, &field));
}

/* Takes the input's next piece from its feed, for the caller to keep or recycle. NULL after a failure. */
Piece *input_take_piece(JoinInput *input, Error *err);

/* Recycles the input's piece, if it has one, and moves to the next. */
MUST_CHECK bool input_next_piece(JoinInput *input, Error *err);

/* Whether the input has no row at hand, but another piece is to come. */
static inline bool input_wants_piece(const JoinInput *input)
{
    return !input->piece || (input->piece->rows_taken == input->piece->batch.rows && !piece_is_final(input->piece));
}
