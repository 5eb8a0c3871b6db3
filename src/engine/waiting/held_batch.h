/* engine/waiting/held_batch.h: the rows of one batch between two rounds, laid out for the later one. */
#pragma once

#include "base/queue.h"
#include "engine/worker_batch.h"

/* Starts zeroed, and may be filled again. */
typedef struct {
    size_t rows;
    size_t group_count; /* above the group of each row */
    Buffer records;
    Buffer text;      /* what the records' Spans point into */
    Buffer positions; /* a position list (row_positions.h) of the rows that have not been given on */
} HeldBatch;

/* Fills `held` with the rows that the worker has computed, and the fields that its job hands over. It may take the
 * batch's text. A failure is left in the batch's error. */
bool held_batch_fill(HeldBatch *held, WorkerBatch *work);

/* Fills `batch` with some of the rows from `first` to `end`: at least one, and all from one file. If that is all the
 * rows, it may take their memory. */
MUST_CHECK bool held_batch_give(HeldBatch *held, size_t stride, size_t first, size_t end, Batch *batch, Error *err);

/* As memcpy, but `to` may equal `from`. Most records and values are too short to be worth a call. */
static inline void copy_short(uint8_t *to, const uint8_t *from, size_t size)
{
    enum { PIECE = 8, MOST_BYTES = 64 };
    if (size < PIECE || size > MOST_BYTES) {
        memmove(to, from, size);
        return;
    }
    for (size_t at = 0; at + PIECE < size; at += PIECE)
        memmove(to + at, from + at, PIECE);
    memmove(to + size - PIECE, from + size - PIECE, PIECE);
}

/* Appends to `packed` the values of `wait` that are in `record`, and then their text. A `record` of NULL gives zeros.
 */
MUST_CHECK bool values_pack(const Wait *wait, const uint8_t *record, const uint8_t *text, Queue *packed, Error *err);

/* Puts in `record` what `values_pack` has made at `*packed`, and moves `*packed` past it. */
MUST_CHECK bool values_unpack(const Wait *wait, const uint8_t **packed, uint8_t *record, Buffer *text, Error *err);

static inline size_t held_batch_bytes(const HeldBatch *held)
{
    return sizeof *held + held->records.capacity + held->text.capacity + held->positions.capacity;
}

void held_batch_free(HeldBatch *held);
