#include "formats/join/feed.h"

#include <stdlib.h>

void feed_open(Feed *feed, Reader *reader)
{
    *feed = (Feed){.reader = reader,
                   .may_wait = !reader_total_bytes(reader),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .has_changed = PTHREAD_COND_INITIALIZER};
}

void feed_set_size(Feed *feed, size_t bytes, unsigned depth)
{
    pthread_mutex_lock(&feed->lock);
    if (!feed->later_bytes) {
        feed->later_bytes = bytes;
        feed->depth = feed->reader->limits.batches_ahead = depth;
    } else if (bytes != feed->later_bytes && feed->taken >= feed->first_of_later) {
        feed->bytes = feed->later_bytes;
        feed->later_bytes = bytes;
        feed->first_of_later = feed->taken + feed->depth;
    }
    pthread_mutex_unlock(&feed->lock);
}

/* Puts an empty piece at the end of the queue. */
static Piece *add_piece(Feed *feed)
{
    Piece *piece = feed->spare ? feed->spare : calloc(1, sizeof *piece);
    if (!piece)
        return NULL;
    feed->spare = piece->next;
    piece->next = NULL;
    *(feed->first ? &feed->last->next : &feed->first) = piece;
    feed->last = piece;
    Batch *batch = &piece->batch;
    batch->rows = batch->text.size = batch->lines.size = batch->flaws.size = piece->rows_taken = piece->flaws_taken = 0;
    batch->last = piece->is_ready = false;
    piece->error.kind = ERROR_NONE;
    piece->blank_row = NO_ROW;
    return piece;
}

static void decode_piece(const Feed *feed, Piece *piece)
{
    Reader *reader = feed->reader;
    if (!piece->error.kind && reader->decode)
        reader->decode(reader, &piece->batch, &piece->error);
    if (feed->prepare && !feed->prepare(feed->context, piece, &piece->error))
        piece->batch.rows = 0;
}

/* Takes one more piece through the reader's steps. The lock is held before and after, but not during a step. False for
 * lack of memory. */
static bool produce(Feed *feed)
{
    Reader *reader = feed->reader;
    Piece *piece = add_piece(feed);
    if (!piece)
        return false;
    uint64_t number = feed->started++;
    reader->limits.batch_bytes = number < feed->first_of_later ? feed->bytes : feed->later_bytes;
    feed->is_cutting = true;
    pthread_mutex_unlock(&feed->lock);
    bool ok = reader->next_chunk(reader, &piece->batch, &piece->error);
    piece->tally = reader_tally(reader);

    pthread_mutex_lock(&feed->lock);
    feed->is_cutting = false;
    feed->has_ended = piece_is_final(piece);
    pthread_cond_broadcast(&feed->has_changed);
    pthread_mutex_unlock(&feed->lock);
    ok = ok && (!reader->fetch || reader->fetch(reader, &piece->batch, &piece->error));

    pthread_mutex_lock(&feed->lock);
    while (feed->stitched != number)
        pthread_cond_wait(&feed->has_changed, &feed->lock);
    pthread_mutex_unlock(&feed->lock);
    if (ok && reader->stitch)
        reader->stitch(reader, &piece->batch, &piece->error);

    pthread_mutex_lock(&feed->lock);
    feed->stitched++;
    pthread_cond_broadcast(&feed->has_changed);
    pthread_mutex_unlock(&feed->lock);
    decode_piece(feed, piece);

    pthread_mutex_lock(&feed->lock);
    piece->is_ready = true;
    pthread_cond_broadcast(&feed->has_changed);
    return true;
}

static bool has_room(const Feed *feed)
{
    return !feed->is_cutting && !feed->has_ended && feed->started - feed->taken < feed->depth;
}

bool feed_read_ahead(Feed *feed)
{
    pthread_mutex_lock(&feed->lock);
    bool has_begun = feed->taken, has_read = has_begun && has_room(feed) && produce(feed);
    pthread_mutex_unlock(&feed->lock);
    return has_read || (has_begun && reader_read_ahead(feed->reader));
}

/* While another thread decodes the piece that is wanted, this one decodes a later piece. It does not do so from a pipe,
 * where it might wait although it has rows to hand on. */
Piece *feed_take(Feed *feed, Error *err)
{
    pthread_mutex_lock(&feed->lock);
    bool ok = feed->first || produce(feed);
    while (ok && !feed->first->is_ready)
        if (feed->may_wait || !has_room(feed) || !produce(feed))
            pthread_cond_wait(&feed->has_changed, &feed->lock);
    Piece *piece = feed->first;
    if (ok) {
        feed->first = piece->next;
        piece->next = NULL;
        feed->taken++;
    }
    pthread_mutex_unlock(&feed->lock);
    return ok || fail_no_memory(err) ? piece : NULL;
}

void feed_recycle(Feed *feed, Piece *piece)
{
    pthread_mutex_lock(&feed->lock);
    piece->next = feed->spare;
    feed->spare = piece;
    pthread_mutex_unlock(&feed->lock);
}

static void free_pieces(Piece *list)
{
    for (Piece *next; list; list = next) {
        next = list->next;
        batch_free(&list->batch);
        buffer_free(&list->times);
        for (size_t i = 0; i < PIECE_KEYS; i++) {
            buffer_free(&list->keys[i]);
            buffer_free(&list->key_text[i]);
        }
        free(list);
    }
}

void feed_close(Feed *feed)
{
    free_pieces(feed->first);
    free_pieces(feed->spare);
    feed->reader->close(feed->reader);
}
