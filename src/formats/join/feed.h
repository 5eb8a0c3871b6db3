/* formats/join/feed.h: a reader's batches, decoded by any thread that is idle, and handed in order to one consumer.
 *
 * Only the time at which a batch is decoded depends on the threads. Its rows do not.
 */
#pragma once

#include "batch/reader.h"

#include <pthread.h>

enum { PIECE_KEYS = 2 };

#define NO_ROW UINT32_MAX

/* A decoded batch of one input. It is called a piece, to tell it from the joined batch that is made from it. */
typedef struct Piece {
    Batch batch;
    Error error;     /* comes after the batch's rows */
    ReadTally tally; /* of the reader, once it had given this piece */
    struct Piece *next;
    bool is_ready;

    /* For the feed's `prepare`: see row_values.h. */
    Buffer times, keys[PIECE_KEYS], key_text[PIECE_KEYS];
    uint32_t blank_row;              /* NO_ROW unless `input_add_blank_row` has made one */
    size_t first_time, first_number; /* rows */
    bool has_plain_times;            /* it has rows, whose times are all exact with the same decimals, and never fall */

    /* For the consumer. Both start at 0. */
    size_t rows_taken, flaws_taken;
} Piece;

static inline bool piece_is_final(const Piece *piece)
{
    return piece->batch.last || piece->error.kind;
}

typedef struct {
    Reader *reader;
    bool may_wait; /* a read may have to wait for a pipe */
    /* If not NULL, it is called on each piece after `decode`, on the same thread. */
    bool (*prepare)(const void *context, Piece *piece, Error *err);
    const void *context;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t has_changed;
    Piece *first, *last, *spare;
    uint64_t started, stitched, taken; /* counts of pieces */
    bool is_cutting;                   /* a thread is in the reader's `next_chunk` */
    bool has_ended;
    unsigned depth;            /* the most pieces that are read before they are asked for */
    size_t bytes, later_bytes; /* of input in a piece, before `first_of_later` and from there on */
    uint64_t first_of_later;
} Feed;

void feed_open(Feed *feed, Reader *reader);

/* Sets the input that a piece aims for. Call it before the first piece. Later calls take effect `depth` pieces on. */
void feed_set_size(Feed *feed, size_t bytes, unsigned depth);

/* Decodes a piece that is not asked for yet. False if enough are, or another thread is at the reader. */
bool feed_read_ahead(Feed *feed);

/* The next piece, which must not follow a final one. NULL only for lack of memory. */
Piece *feed_take(Feed *feed, Error *err);

/* Takes a piece back, to use its memory again. */
void feed_recycle(Feed *feed, Piece *piece);

/* Closes the reader too. Every piece that was taken must have been recycled. */
void feed_close(Feed *feed);
